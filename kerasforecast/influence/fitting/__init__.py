"""Training, and all that is fitted outside gradient descent."""
