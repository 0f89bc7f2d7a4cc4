"""The benchmarks that docs/speed.md reports. Run one with `python -m benchmarks.NAME`."""
