"""The search against its peers, on the same splits, cores and wall clock. docs/benchmarks.md gives the method."""
