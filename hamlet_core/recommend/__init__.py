"""Rules learned from trials."""
