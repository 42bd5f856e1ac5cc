"""The papers' layers over time steps."""
