"""Comparisons with peers. Run one with `python -m benchmarks.NAME`."""
