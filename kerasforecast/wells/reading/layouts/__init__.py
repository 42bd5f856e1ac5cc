"""From files in any layout to rows, each with a well and a date."""
