"""The coherent ways to settle a rule file's open conflicts, and the preferences that bring each about."""
