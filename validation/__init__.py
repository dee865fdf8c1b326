"""Reference values, the coverage study and benchmarks. Run from the repository root."""
