"""Deep feature synthesis: features of a row, made from the tables that are related to its own."""
