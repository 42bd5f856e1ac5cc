"""Dates and times as people write them. The order of day and month is settled once for a whole column."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.errors import InputError
from kerasforecast.io.clock import DAY, SECOND, from_ticks
from kerasforecast.io.numbers import NO_VALUE, matches
from kerasforecast.io.wording import key
from kerasforecast.io.zones import with_offsets

NAT = np.iinfo(np.int64).min
_MONTH_NAMES = (
    "jan january januar janv ene|feb february februar févr|mar march märz mär mrz mars|apr april avr abr|"
    "may mai|jun june juni juin|jul july juli juil|aug august août ago|sep sept september|"
    "oct october okt oktober|nov november|dec december dez dezember déc dic"
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_MONTH = "|".join(MONTHS)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
# CST and IST are left out: each stands for zones half a world apart.
_ZONES = {"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_CLOCK = (
    r"(?P<hour>\d{1,2})(?:[:.h](?P<minute>\d{1,2})(?:[:.](?P<second>\d{1,2})(?:[.,:](?P<part>\d+))?)?)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?P<zone>z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|"
    rf"{'|'.join(_ZONES)})?"
)
_DATE = (
    rf"{_WEEKDAY}(?P<a>\d{{1,4}}|{_MONTH})(?:st|nd|rd|th)?(?P<mark>[-/., 年]+)(?P<b>\d{{1,4}}|{_MONTH})"
    r"(?:st|nd|rd|th)?(?:[-/., 月]+(?P<c>\d{1,4}))?[日月.]?"
)
STAMP = rf"^{_DATE}(?:(?:[t ,_]+| - ){_CLOCK})?$"
# Narrower than STAMP, for telling a column of dates from one of numbers or ids.
LOOKS_LIKE_DATE = (
    rf"(?i)^{_WEEKDAY}(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d\d|\d{{4}})"
    rf"|(19|20)\d\d[-/](0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/](19|20)\d\d"
    r"|\d{4}年\d\d?月(\d\d?日)?|\d{8}[t ]\d\d:?\d\d(\d\d)?"
    rf"|(\d{{1,4}}(st|nd|rd|th)?[-/. ]*)?({_MONTH})[-/., ]*(\d\d?(st|nd|rd|th)?[-/., ]+)?\d{{2,4}}"
    r"|\d{4}[- ]?q[1-4]|q[1-4][- /]\d{4})($|[ ,_]|t\d|:\d|z$)"
)
LOOKS_LIKE_CLOCK = r"(?i)^([012]?\d(:\d\d?(:\d\d?([.,]\d+)?)?|\.\d\d\.\d\d)( ?[ap]m)?|\d\d? ?[ap]m)$"
_TIME_NAME = re.compile(
    r"(date|time|datetime|timestamp|ds|ts|epoch|unixtime|datum|zeit|zeitstempel|fecha|дата|время|日期|时间"
    r"|period|month|yearmonth)(utc)?([(\[].*[)\]])?"
)
_REWRITES = (
    (r"[\s\x{a0}\x{202f}]+", " "),
    (r"^(\d{4})(\d\d)(\d\d)[t _]?(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4})?$", r"\1-\2-\3 \4:\5:0\6\7"),
    (r":0(\d\d)(z|[+-]\d{4})?$", r":\1\2"),
    (r"^(\d{4})(\d\d)(\d\d)($|[t ])", r"\1-\2-\3\4"),
    (r"^(\d{4})(\d\d)$", r"\1-\2"),
    (rf"^(\d\d?)({_MONTH})(\d+):?", r"\1 \2 \3 "),
    (r"^q([1-4])[- /](\d{4})$", r"\2q\1"),
    *((rf"^(\d{{4}})[- ]?q{n + 1}$", rf"\1-{3 * n + 1}") for n in range(4)),
    (r" $", ""),
)


@dataclass
class DayOrder:
    """What is known, before a column is read, of whether its days come first; and what came of it."""

    given: bool | None = None  # the user's word, which the column must bear out
    usual: bool | None = None  # counts only if the column could be either
    settled: bool | None = None
    reason: str = ""  # set if the order was inferred from less than proof


def is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(key(name)))


def parse_times(
    cells: pa.Array, order: DayOrder, describe: Callable[[int], str], zone: str | None = None
) -> pd.DatetimeIndex:
    """Blank cells become NaT. `describe` names a cell's value and place for messages."""
    try:
        plain = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.timestamp("us"))
        return pd.DatetimeIndex(plain.to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        pass
    encoded = pc.dictionary_encode(pc.if_else(matches(cells, NO_VALUE), None, cells))
    rows = encoded.indices.fill_null(-1).to_numpy()
    text = pc.utf8_lower(encoded.dictionary)
    if not len(text):
        return from_ticks(np.full(len(rows), NAT))
    if not matches(text, STAMP).all():
        text = pc.utf8_normalize(text, "NFKC")
        for pattern, replacement in _REWRITES:
            text = pc.replace_substring_regex(text, pattern, replacement)

    def first(chosen: np.ndarray) -> str:
        return describe(int(np.argmax(rows == np.argmax(chosen))))

    found = pc.extract_regex(text, STAMP)
    if found.null_count:
        raise _unreadable(first(found.is_null().to_numpy(zero_copy_only=False)))
    parts = {field.name: found.field(field.name) for field in found.type}
    clock = _time_of_day(parts)
    if (clock < 0).any():
        raise _unreadable(first(clock < 0))
    wall = _days(parts, clock, order, first) * DAY + clock
    offsets = _each(parts["zone"], _offset)
    local = np.append(wall, NAT)[rows]
    if (offsets == NAT).all():
        return from_ticks(local)
    if (offsets == NAT).any():
        raise InputError(f"{first(offsets == NAT)} has no UTC offset, though other stamps do. Add it.")
    return with_offsets(local, np.append(offsets, 0)[rows], zone)


def _unreadable(cell: str) -> InputError:
    return InputError(f"{cell} is not a date or time. Write it like 2024-01-31 14:00, or remove the row.")


def _each(cells: pa.Array, read: Callable[[str], int]) -> np.ndarray:
    encoded = pc.dictionary_encode(cells)
    return np.array([read(cell) for cell in encoded.dictionary.to_pylist()])[encoded.indices.to_numpy()]


def _offset(text: str) -> int:
    if not text:
        return NAT
    if text in _ZONES:
        return _ZONES[text] * 3600 * SECOND
    digits = text.lstrip("utcgmz+-").replace(":", "") or "0"
    minutes = int(digits) * 60 if len(digits) <= 2 else int(digits[:-2]) * 60 + int(digits[-2:])
    return (-minutes if "-" in text else minutes) * 60 * SECOND


def _time_of_day(parts: dict[str, pa.Array]) -> np.ndarray:
    """Microseconds since midnight, or -1. 24:00 is the end of its day."""
    hour, minute, second = (
        _each(parts[name], lambda s: int(s or 0)) for name in ("hour", "minute", "second")
    )
    half = _each(parts["half"], lambda s: {"a": 0, "p": 12}.get(s[:1], -1))
    hour = np.where((half < 0) | (hour > 12), hour, hour % 12 + half)
    clock = ((hour * 60 + minute) * 60 + second) * SECOND + _each(
        parts["part"], lambda s: int(f"{s:0<6}"[:6])
    )
    return np.where((minute < 60) & (second <= 60) & (clock <= DAY), clock, -1)


def civil_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Days since 1970, or NAT where there is no such date."""
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1)
    real = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(real, days.astype(np.int64), NAT)


def _days(
    parts: dict[str, pa.Array], clock: np.ndarray, order: DayOrder, first: Callable[[np.ndarray], str]
) -> np.ndarray:
    a, b, c = (_each(parts[name], lambda s: MONTHS.get(s) or int(s or -1)) for name in "abc")
    named_a, named_b = (matches(parts[name], r"^\pL") for name in "ab")
    long_a, long_b, long_c = (matches(parts[name], r"^\d{4}") for name in "abc")
    monthly = c < 0

    def read(day_first: bool) -> np.ndarray:
        year_first = long_a | (monthly & named_b)
        month_first = named_a | monthly | (~named_b & (not day_first))
        year = np.where(year_first, a, np.where(monthly, b, c))
        month = np.where(year_first | ~month_first, b, a)
        day = np.where(monthly, 1, np.where(year_first, c, np.where(month_first, b, a)))
        lacks_year = monthly & ~(long_a | long_b | named_a | named_b)
        return np.where(lacks_year, NAT, civil_days(_full_year(year), month, day))

    days = {True: read(True), False: read(False)}
    if not (long_a | long_b | long_c | named_a | named_b | monthly).any():
        year_first = civil_days(_full_year(a), b, c)
        rivals = max(_coverage(reading, clock) for reading in days.values())
        if order.given is None and _coverage(year_first, clock) > 2 * rivals + 0.1:
            order.reason = "year first, as only that order leaves the dates close together"
            return year_first
    wrong = {day_first: reading == NAT for day_first, reading in days.items()}
    if (wrong[True] & wrong[False]).any():
        raise _unreadable(first(wrong[True] & wrong[False]))
    if np.array_equal(days[True], days[False]):
        return days[True]
    if wrong[True].any() and wrong[False].any():
        raise InputError(
            f"The dates mix two orders: {first(wrong[False])} has the day first, "
            f"and {first(wrong[True])} the month. Write them all one way."
        )
    if order.given is not None and wrong[order.given].any():
        part = "day" if order.given else "month"
        raise InputError(f"{first(wrong[order.given])} cannot have the {part} first. Leave that option out.")
    if wrong[True].any() or wrong[False].any():
        order.settled = bool(wrong[False].any())
    elif order.given is not None:
        order.settled = order.given
    else:
        order.settled = _likely_order(days, clock, order, bool(matches(parts["mark"], r"^\.").all()))
    if order.settled is None:
        differs = days[True] != days[False]
        one, other = (calendar.month_name[int(part[differs][0])] for part in (b, a))
        raise InputError(
            f"{first(differs)} could be in {one} or in {other}, and no other date settles it. "
            "Give --day-first or --no-day-first (day_first=True or False in Python)."
        )
    return days[order.settled]


def _full_year(year: np.ndarray) -> np.ndarray:
    return np.where(year >= 100, year, year + np.where(year < 50, 2000, 1900))


def _likely_order(
    days: dict[bool, np.ndarray], clock: np.ndarray, order: DayOrder, dots: bool
) -> bool | None:
    if order.usual is not None:
        return order.usual
    for day_first in (True, False):
        if _coverage(days[day_first], clock) >= 0.7 and _coverage(days[not day_first], clock) < 0.3:
            order.reason = f"{'day' if day_first else 'month'} first, as only that order spaces them evenly"
            return day_first
    if dots:
        order.reason = "day first, as is the custom with dots"
        return True
    return None


def _coverage(days: np.ndarray, clock: np.ndarray) -> float:
    """The share of days, or months, between the first date and the last that the dates fill."""
    dates = np.unique(days)
    if dates[0] == NAT:
        return 0.0
    months = dates.astype("M8[D]").astype("M8[M]").astype(np.int64)
    if len(dates) > 1 and np.ptp(clock) == 0 and np.diff(months).all():
        return len(months) / (np.ptp(months) / np.diff(months).min() + 1)
    return len(dates) / (np.ptp(dates) + 1)


def times_from_numbers(values: np.ndarray, spreadsheet: bool) -> pd.DatetimeIndex | None:
    """Unix time in any unit or, if `spreadsheet`, a count of days since 1899. None for other numbers."""
    filled = values[np.isfinite(values)]
    if not len(filled):
        return None
    middle = np.median(filled)
    scale = next((SECOND / unit for unit in (1, 1e3, 1e6, 1e9) if 3e8 <= middle / unit < 4.2e9), None)
    if scale:
        micros = values * scale
    elif spreadsheet and 10_000 <= middle < 80_000:
        # Day counts are saved with few decimals, so only whole seconds can be trusted.
        micros = np.round((values - 25_569) * 86_400) * SECOND
    else:
        return None
    real = np.abs(micros) < 2e17
    return from_ticks(np.where(real, np.round(np.where(real, micros, 0)).astype(np.int64), NAT))
