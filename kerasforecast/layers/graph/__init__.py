"""The papers' layers over graphs."""
