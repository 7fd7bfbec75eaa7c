"""Adapters that speak to git, all through one runner."""
