"""The search: trials, workers, the store and models."""
