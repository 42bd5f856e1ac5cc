"""Which of a table's columns hold the time."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import NAT, SECOND, from_ticks
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.parsing.times import LOOKS_LIKE_CLOCK, is_time_name
from kerasforecast.io.sources.sheet import as_text, is_blank
from kerasforecast.io.tables.table import Table

_PARTS = {
    "year": "year|yr|yyyy|jahr|année|año|год|年|年份",
    "month": "month|mon|mm|monat|mois|mes|месяц|月|月份",
    "day": "day|dd|tag|jour|día|день|日",
    "hour": "hour|hr|hh|stunde|heure|hora|час|时",
    "minute": "minute|minutes|分",
    "second": "second|seconds|秒",
}
_COMPACT = r"^(19|20)\d\d(0[1-9]|1[0-2])(([012]\d|3[01])([012]\d[0-5]\d([0-5]\d)?)?)?$"


def find_time_columns(table: Table, taken: Collection[str] = ()) -> list[str]:
    """The column or columns that plainly hold the time, if any do. `taken` have another part to play."""
    names = [name for name in table.names if name not in taken]
    stamped = [name for name in names if _holds_times(table, name)]
    clocks = [name for name in stamped if is_clock(table, name)]
    dates = _distinct(table, [name for name in stamped if name not in clocks])
    dates = dates or [n for n in names if is_time_name(n) and holds_coded_dates(table, n)]
    parts = calendar_parts(names)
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
    hours = [name for name in names if calendar_part(name) == "hour" and _goes_round(table, name)][:1]
    hours += [name for name in names if hours and calendar_part(name) == "minute"][:1]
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
        if name in table.block_starts and _holds_times(table, name) and not is_clock(table, name):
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
    return is_compact(table, name) or from_numbers(table, name) is not None


def from_numbers(table: Table, name: str) -> pd.DatetimeIndex | None:
    """Unix time in any unit, or a spreadsheet's count of days since 1899. None for other numbers."""
    values = table.numbers(name)
    filled = values[np.isfinite(values)]
    if not len(filled):
        return None
    # Whole numbers near 45,000 might as well count steps or seconds, unless the heading says date.
    is_date = re.search("dat|дата|日期|fecha|month", key(name)) or (filled % 1).any()
    middle = np.median(filled)
    scale = next((SECOND / unit for unit in (1, 1e3, 1e6, 1e9) if 3e8 <= middle / unit < 4.2e9), None)
    if scale:
        micros = values * scale
    elif is_date and filled.min() > 10_000 and middle < 80_000:
        # Day counts are saved with few decimals, so only whole seconds can be trusted.
        micros = np.round((values - 25_569) * 86_400) * SECOND
    else:
        return None
    real = np.abs(micros) < 2e17
    return from_ticks(np.where(real, np.round(np.where(real, micros, 0)).astype(np.int64), NAT))


def calendar_part(name: str) -> str | None:
    return next((part for part, words in _PARTS.items() if re.fullmatch(words, key(name))), None)


def calendar_parts(names: list[str]) -> dict[str, str]:
    """The columns for year, month, day and so on, as far as they go without a break."""
    by_part = {calendar_part(name): name for name in reversed(names)}
    found = {}
    for part in _PARTS:
        if part not in by_part:
            break
        found[part] = by_part[part]
    return found


def _holds_times(table: Table, name: str) -> bool:
    return not isinstance(table.cells(name), np.ndarray) and table.looks_like_time(name)


def is_clock(table: Table, name: str) -> bool:
    if not isinstance(table.cells(name), pa.Array):
        return False
    sample = table.sample(name)
    return 2 * matches(sample, LOOKS_LIKE_CLOCK).sum() > len(sample)


def _goes_round(table: Table, name: str) -> bool:
    """Hours of the day take turns, where hours on stream are mostly 24."""
    counts = as_text(table.cells(name)).value_counts().field("counts").to_numpy()
    return bool(counts.max() <= 0.55 * len(table))


def is_compact(table: Table, name: str) -> bool:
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
