"""From a file or a DataFrame to a sheet of cells."""
