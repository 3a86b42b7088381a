"""Each module measures one area against its peers: `python -m benchmarks.NAME`."""
