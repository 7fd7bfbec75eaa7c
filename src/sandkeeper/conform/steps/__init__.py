"""The steps of the portable scenarios. Each phrase names "the tool", so they fit into any suite."""
