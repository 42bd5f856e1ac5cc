"""A historian's long table, with a row for each tag and time, as a table with a column for each tag."""
