"""From sheets of cells to typed columns."""
