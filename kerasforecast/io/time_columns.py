"""Which of a table's columns hold the time, and how several of them make one stamp."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.errors import InputError
from kerasforecast.io.clock import DAY, SECOND, from_ticks, from_wall_ticks, wall_ticks
from kerasforecast.io.numbers import NO_VALUE, matches
from kerasforecast.io.sheet import as_text, is_blank
from kerasforecast.io.times import (
    LOOKS_LIKE_CLOCK,
    MONTHS,
    NAT,
    DayOrder,
    civil_days,
    is_time_name,
    parse_times,
    times_from_numbers,
)
from kerasforecast.io.wording import key, quoted

if TYPE_CHECKING:
    from kerasforecast.io.tables import Table

_PARTS = {
    "year": "year|yr|yyyy|jahr|année|año|год|年|年份",
    "month": "month|mon|mm|monat|mois|mes|месяц|月|月份",
    "day": "day|dd|tag|jour|día|день|日",
    "hour": "hour|hr|hh|stunde|heure|hora|час|时",
    "minute": "minute|minutes|分",
    "second": "second|seconds|秒",
}
_COMPACT = r"^(19|20)\d\d(0[1-9]|1[0-2])(([012]\d|3[01])([012]\d[0-5]\d([0-5]\d)?)?)?$"


def is_year(name: str) -> bool:
    return _part(name) == "year"


def find(table: Table, taken: Collection[str] = ()) -> list[str]:
    """`taken` are columns that have another part to play."""
    names = [name for name in table.names if name not in taken]
    stamped = [name for name in names if _holds_times(table, name)]
    clocks = [name for name in stamped if _is_clock(table, name)]
    dates = _distinct(table, [name for name in stamped if name not in clocks])
    dates = dates or [n for n in names if is_time_name(n) and holds_coded_dates(table, n)]
    parts = _calendar_parts(names)
    if not dates:
        if list(parts)[:2] != ["year", "month"]:
            return []
        return list(parts.values()) + (clocks[:1] if list(parts)[-1] == "day" else [])
    if len(dates) > 1:
        dates = _narrowed(table, dates)
    if len(dates) > 1:
        raise InputError(
            f"{table.name} has several columns that could be the time: {quoted(dates)}. "
            "Choose one with --time (--date for wells)."
        )
    hours = [name for name in names if _part(name) == "hour" and _goes_round(table, name)][:1]
    hours += [name for name in names if hours and _part(name) == "minute"][:1]
    if (clocks or hours) and not _has_time_of_day(table, dates[0]):
        # Beside dates that never repeat, "Hour" or "08:30" is a reading, such as time on stream.
        named = [name for name in clocks if is_time_name(name)]
        if named or len(as_text(table.cells(dates[0])).unique()) < len(table):
            return dates + ((named or clocks)[:1] or hours)
    return dates


def beside(table: Table, chosen: list[str]) -> list[str]:
    """The columns of other tables on the same sheet, whose rows follow a time column of their own."""
    if not chosen or not table.block_starts:
        return []
    blocks: list[list[str]] = [[]]
    for name in table.names:
        if name in table.block_starts and _holds_times(table, name) and not _is_clock(table, name):
            blocks.append([])
        blocks[-1].append(name)
    ours = as_text(table.cells(chosen[0]))
    others = []
    for block in blocks:
        theirs = [name for name in block if _holds_times(table, name)]
        if theirs and not any(as_text(table.cells(name)).equals(ours) for name in theirs):
            others += block
    return others


def holds_coded_dates(table: Table, name: str) -> bool:
    """Whether a column of numbers stands for dates: 20240131, Unix time, or a spreadsheet's day count."""
    if table.kind(name) != "number":
        return False
    return _is_compact(table, name) or _from_numbers(table, name) is not None


def read(table: Table, names: list[str], order: DayOrder) -> pd.DatetimeIndex:
    parts = _calendar_parts(names)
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
                names, key=lambda name: _is_clock(table, name) or _part(name) in ("hour", "minute")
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
    if not is_iso and table.kind(name) == "number" and not _is_compact(table, name):
        times = _from_numbers(table, name)
        if times is not None:
            return times
    if not is_iso and _is_clock(table, name):
        raise InputError(f"{name!r} holds times of day but no dates. Name the date's column with --time too.")
    return parse_times(as_text(cells), order, partial(table.describe, name), table.format.timezone)


def _from_numbers(table: Table, name: str) -> pd.DatetimeIndex | None:
    values = table.numbers(name)
    # Whole numbers near 45,000 might as well count steps or seconds, unless the heading says date.
    is_date = re.search("dat|дата|日期|fecha|month", key(name)) or (np.nan_to_num(values) % 1).any()
    return times_from_numbers(values, bool(is_date) and np.nanmin(values) > 10_000)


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
    clock = wall_ticks(parse_times(dated, DayOrder(), partial(table.describe, name)))
    return np.where(clock == NAT, np.nan, clock)


def _part(name: str) -> str | None:
    return next((part for part, words in _PARTS.items() if re.fullmatch(words, key(name))), None)


def _calendar_parts(names: list[str]) -> dict[str, str]:
    """The columns for year, month, day and so on, as far as they go without a break."""
    by_part = {_part(name): name for name in reversed(names)}
    found = {}
    for part in _PARTS:
        if part not in by_part:
            break
        found[part] = by_part[part]
    return found


def _holds_times(table: Table, name: str) -> bool:
    return not isinstance(table.cells(name), np.ndarray) and table.looks_like_time(name)


def _is_clock(table: Table, name: str) -> bool:
    if not isinstance(table.cells(name), pa.Array):
        return False
    sample = table.sample(name)
    return 2 * matches(sample, LOOKS_LIKE_CLOCK).sum() > len(sample)


def _goes_round(table: Table, name: str) -> bool:
    """Hours of the day take turns, where hours on stream are mostly 24."""
    counts = as_text(table.cells(name)).value_counts().field("counts").to_numpy()
    return bool(counts.max() <= 0.55 * len(table))


def _is_compact(table: Table, name: str) -> bool:
    return bool(matches(table.sample(name), _COMPACT).all())


def _has_time_of_day(table: Table, name: str) -> bool:
    return bool(matches(table.sample(name), r"[ T]\d*([1-9]\d*[:.]|[:.]\d*[1-9])").any())


def _distinct(table: Table, names: list[str]) -> list[str]:
    """Historians write the same stamps beside every tag."""
    kept: list[str] = []
    for name in names:
        if not any(as_text(table.cells(name)).equals(as_text(table.cells(other))) for other in kept):
            kept.append(name)
    return kept


def _narrowed(table: Table, names: list[str]) -> list[str]:
    """Set aside dates that are only an attribute of the rows, such as that of the last service."""
    if table.block_starts & set(names[1:]):
        return names
    variety = {name: len(as_text(table.cells(name)).unique()) for name in names}
    names = [name for name in names if 4 * variety[name] > max(variety.values())]
    full = [name for name in names if is_blank(table.cells(name)).mean() < 0.5] or names
    return [name for name in full if is_time_name(name)] or full
