"""Layers that fill, scale and check a request inside a saved model."""
