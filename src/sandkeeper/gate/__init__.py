"""The @tdd_* tags and the reports, for any behave suite. Needs the `spec` extra."""
