"""Export to TF Serving. `export.py` gives the steps in order; each has a module of its own."""
