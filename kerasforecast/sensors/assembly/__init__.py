"""The saved model's wiring."""
