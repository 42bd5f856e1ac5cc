"""Which of a date's parts are the year, the month and the day. That is settled once for a whole column."""

import calendar
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import NAT
from kerasforecast.io.parsing.numbers import matches

_MONTH_NAMES = (
    "jan january januar janv ene|feb february februar févr|mar march märz mär mrz mars|apr april avr abr|"
    "may mai|jun june juni juin|jul july jly juli juil|aug august août ago|sep sept september|"
    "oct october okt oktober|nov november|dec december dez dezember déc dic"
)
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}


@dataclass
class DayOrder:
    """What is known, before a column is read, of whether its days come first; and what came of it."""

    given: bool | None = None  # the user's word, which the column must bear out
    usual: bool | None = None  # counts only if the column could be either
    settled: bool | None = None
    reason: str = ""  # set if the order was inferred from less than proof


class NoDates(Exception):
    """`which` of a column's distinct cells are no date in any order."""

    def __init__(self, which: np.ndarray) -> None:
        self.which = which


def civil_days(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    """Days since 1970, or NAT where there is no such date."""
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    real = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(real, days.astype(np.int64), NAT)


def days_from_parts(
    parts: dict[str, pa.Array], clock: np.ndarray, order: DayOrder, first: Callable[[np.ndarray], str]
) -> np.ndarray:
    """From the parts a, b and c of dates, as written. `first` describes the first of some cells."""
    a, b, c = (each(parts[name], lambda s: MONTHS.get(s) or int(s or -1)) for name in "abc")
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
        raise NoDates(wrong[True] & wrong[False])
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
            "Give --day-first or --no-day-first."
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


def each(cells: pa.Array, read: Callable[[str], int]) -> np.ndarray:
    """Read each different text only once."""
    encoded = pc.dictionary_encode(cells)
    return np.array([read(cell) for cell in encoded.dictionary.to_pylist()])[encoded.indices.to_numpy()]
