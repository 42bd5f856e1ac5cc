"""The public classes, which join a task to saving, reports and export."""
