"""Documentation that is generated from a suite, so that it cannot drift from it."""
