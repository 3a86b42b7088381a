"""Clauses to knowledge: includes, the vocabulary, settings and the operator catalog."""
