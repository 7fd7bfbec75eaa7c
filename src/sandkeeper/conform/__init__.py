"""Tests any sandbox or checkpoint tool against the guarantees, from outside."""
