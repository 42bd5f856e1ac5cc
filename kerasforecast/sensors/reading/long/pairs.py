"""A spreadsheet add-in's export, in which each tag has a column of its own times before its values."""

import numpy as np
import pyarrow as pa

from kerasforecast.io.sources.sheet import as_text, is_blank
from kerasforecast.io.tables.table import Table


def stacked(table: Table) -> Table:
    """As a long table. Any other table, or one whose tags share their times, is left as it is."""
    names = [name for name in table.names if not is_blank(table.cells(name)).all()]
    stamps, tags = names[::2], names[1::2]
    if len(tags) < 2 or len(stamps) > len(tags) or not all(map(table.looks_like_time, stamps)):
        return table
    times = [as_text(table.cells(name)) for name in stamps]
    if any(map(table.looks_like_time, tags)) or all(each == times[0] for each in times):
        return table
    every = pa.concat_arrays(times)
    filled = np.flatnonzero(~is_blank(every))
    tag, row = np.divmod(filled, len(table))
    values = pa.concat_arrays([as_text(table.cells(name)) for name in tags])
    columns = {"tag": pa.array(tags).take(tag), "time": every.take(filled), "value": values.take(filled)}
    return table.derived(columns, lambda at: table.place(int(row[at])).removesuffix(f" of {table.name}"))
