"""HAMLET: AutoML that a data scientist can argue with."""
