"""One module per diagnostic: its detection, wording and fix."""
