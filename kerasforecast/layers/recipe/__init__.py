"""Layers that the default recipes add to the papers' networks."""
