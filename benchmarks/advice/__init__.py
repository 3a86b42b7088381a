"""Are the recommended rules true? Tables with a planted truth, and the same tables with shuffled labels."""
