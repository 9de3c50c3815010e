"""The Python side of the benchmarks. It runs in the benchmark's own interpreter, started by bridge/main.py."""
