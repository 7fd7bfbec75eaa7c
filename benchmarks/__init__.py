"""Times sandkeeper against the usual ways of doing the same work. Run `python -m benchmarks --help`."""
