"""Read the least and the most that each injector may take."""

import re
from typing import Any

import numpy as np

from kerasforecast.core.wording import did_you_mean
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import read_table
from kerasforecast.wells.data import Field
from kerasforecast.wells.reading.layouts.column_names import usual, well_column

SIDES = (r"min(imum)?|low(er|est)?|least", r"max(imum)?|high(er|est)?|upper|most")


def read_bounds(source: Any, field: Field) -> dict[str, tuple[float, float]]:
    """Daily rates by well, with NaN for a blank."""
    if source is None:
        return {}
    table = read_table(source, field.plan_format)
    key = usual(table, "injector") or well_column(table, field.columns.well)
    found = [
        [name for name in table.names if re.search(rf"(?<![a-z])({side})(?![a-z])", name.casefold())]
        for side in SIDES
    ]
    if not any(found) or max(map(len, found)) > 1:
        raise InputError(
            "A --bounds file has the columns well, min and max, in daily rates. One of the two may be left "
            "out."
        )
    limits = [
        table.numbers(names[0], strict=True) if names else np.full(len(table), np.nan) for names in found
    ]
    bounds: dict[str, tuple[float, float]] = {}
    for row, (well, low, high) in enumerate(zip(table.text(key), *limits, strict=True)):
        where = f"{well!r} ({table.place(row)} of --bounds)"
        if well not in field.wells:
            raise InputError(f"The history has no well {where}.{did_you_mean(well, field.wells)}")
        if well in bounds:
            raise InputError(f"Well {where} has bounds already. Keep one of its rows.")
        if low < 0 or high < 0 or low > high or np.isinf([low, high]).any():
            raise InputError(
                f"The bounds of {where} must be finite and not negative, with min no more than max."
            )
        bounds[well] = (float(low), float(high))
    return bounds
