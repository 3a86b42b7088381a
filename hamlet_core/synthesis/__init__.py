"""Building pipelines to a plan, and features from related tables."""
