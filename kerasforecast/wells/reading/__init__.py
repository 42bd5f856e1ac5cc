"""From a user's files to the task's data."""
