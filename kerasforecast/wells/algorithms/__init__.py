"""Arrays in and out: the picture of the future, and how wells decline."""
