"""From the data to a model's input arrays: the split, the stored schema and checks on new data."""
