"""One self-contained HTML page about a rule file and its results."""
