"""The `hamletc` command: one module per subcommand, and terminal rendering."""
