"""How one column of a table, or several together, make each row's time stamp."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import DAY, NAT, SECOND, from_ticks, from_wall_ticks, wall_ticks
from kerasforecast.io.parsing.dates import MONTHS, DayOrder, civil_days
from kerasforecast.io.parsing.numbers import NO_VALUE, matches
from kerasforecast.io.parsing.times import parse_times
from kerasforecast.io.parsing.zones import in_zone
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.table import Table
from kerasforecast.io.tables.time_columns import (
    calendar_part,
    calendar_parts,
    from_numbers,
    holds_coded_dates,
    is_clock,
    is_compact,
)


def read_times(
    table: Table, names: list[str], *, usual_day_first: bool | None = None, series: np.ndarray | None = None
) -> pd.DatetimeIndex:
    """From one column, a date and a time, or year, month and so on. Blanks become NaT.

    `usual_day_first` counts only if the dates could be either. `series` tells rows that share a
    stamp because they are of different series from those of an hour that clocks repeat.
    """
    order = DayOrder(table.format.day_first, usual_day_first)
    times = _combined(table, table.find_all(names), order)
    if order.settled is not None:
        table.day_first = order.settled
    if order.reason:
        table.note(f"Read the dates {order.reason}.", routine=True)
    return in_zone(times, table.format.timezone, series) if table.format.timezone else times


def _combined(table: Table, names: list[str], order: DayOrder) -> pd.DatetimeIndex:
    parts = calendar_parts(names)
    if list(parts)[:2] == ["year", "month"] or (list(parts) == ["year"] and len(names) == 1):
        days, rest = _from_parts(table, list(parts.values())[:3]), list(parts.values())[3:]
        rest += [name for name in names if name not in parts.values()]
    elif (
        len(names) > 1
        and all(table.kind(name) == "number" for name in names[:2])
        and not (holds_coded_dates(table, names[0]))
    ):
        days, rest = _from_parts(table, names[:3]), names[3:]
    else:
        if len(names) > 1:
            names = sorted(
                names, key=lambda name: is_clock(table, name) or calendar_part(name) in ("hour", "minute")
            )
        days, rest = _from_column(table, names[0], order), names[1:]
    if not rest:
        return days
    if len(rest) > 3:
        raise InputError(f"{quoted(names, 9)} are too many columns for one time.")
    local = wall_ticks(days)
    clock = sum(_time_of_day(table, name, unit) for name, unit in zip(rest, (3600, 60, 1), strict=False))
    blank = np.isnan(clock) | (local == NAT)
    return from_wall_ticks(
        np.where(blank, NAT, local // DAY * DAY + np.nan_to_num(clock).astype(np.int64)), days.tz
    )


def _from_column(table: Table, name: str, order: DayOrder) -> pd.DatetimeIndex:
    cells = table.cells(name)
    if isinstance(cells, pd.DatetimeIndex):
        return cells
    is_iso = isinstance(cells, pa.Array) and re.match(r"\d{4}-\d\d-", cells[0].as_py())
    if not is_iso and table.kind(name) == "number" and not is_compact(table, name):
        times = from_numbers(table, name)
        if times is not None:
            return times
    if not is_iso and is_clock(table, name):
        raise InputError(f"{name!r} holds times of day but no dates. Name the date's column with --time too.")
    return parse_times(
        as_text(cells), order, partial(table.describe, name), table.note, table.format.timezone
    )


def _from_parts(table: Table, names: list[str]) -> pd.DatetimeIndex:
    parts = [np.ones(len(table)) for _ in range(3)]
    for i, name in enumerate(names):
        if i == 1 and table.kind(name) == "text":
            parts[i] = np.array(
                [MONTHS.get(s.lower().rstrip("."), 0) if s else np.nan for s in table.text(name)]
            )
        else:
            parts[i] = table.numbers(name, strict=True)
    blank = np.isnan(parts).any(axis=0)
    days = civil_days(*(np.nan_to_num(part).clip(0, 99_999).astype(np.int64) for part in parts))
    wrong = ((days == NAT) | (np.mod(parts, 1) > 0).any(axis=0)) & ~blank
    if wrong.any():
        row = int(wrong.argmax())
        cells = quoted([table.text(name)[row] for name in names])
        raise InputError(f"{cells} in {quoted(names)} on {table.place(row)} do not make a date.")
    return from_ticks(np.where(blank, NAT, days * DAY))


def _time_of_day(table: Table, name: str, seconds: int) -> np.ndarray:
    """Microseconds since midnight, as floats with NaN for blanks."""
    if table.kind(name) == "number":
        values = table.numbers(name, strict=True)
        if seconds == 3600 and np.nanmax(values) < 1:  # a spreadsheet's fraction of a day
            return np.round(values * 86_400) * SECOND
        if seconds == 3600 and np.nanmax(values) >= 100 and np.nanmax(values % 100) < 60:  # 1430
            values = values // 100 + values % 100 / 60
        wrong = (values < 0) | (values > (24 if seconds == 3600 else 60))
        if wrong.any():
            raise InputError(f"{table.describe(name, int(wrong.argmax()))} is not a time of day.")
        return np.round(values * seconds * SECOND)
    text = as_text(table.cells(name))
    text = pc.replace_substring_regex(text, r"^1 day, 0:00:00$", "24:00")
    text = pc.replace_substring_regex(text, r"^\d{4}-\d\d-\d\d[ T]?", "0")
    text = pc.replace_substring_regex(text, r"^0(\d\d)", r"\1")
    dated = pc.if_else(matches(text, NO_VALUE), "", pc.binary_join_element_wise("1970-01-01", text, " "))
    describe = partial(table.describe, name)
    clock = wall_ticks(parse_times(dated, DayOrder(), describe, table.note, table.format.timezone))
    return np.where(clock == NAT, np.nan, clock)
