"""Configuring the solver for a kind of framework with SMAC, and measuring what that gains."""
