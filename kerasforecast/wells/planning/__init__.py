"""Where to inject: a small reservoir model matched to the history, and the best plan in it."""
