"""From text to numbers, dates and clocks."""
