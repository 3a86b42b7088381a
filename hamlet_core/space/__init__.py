"""Labelled constraints to pipelines, counted and sampled without being listed."""
