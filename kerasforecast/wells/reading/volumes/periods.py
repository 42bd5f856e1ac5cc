"""The stretch of time that each row stands for: a day, a month, or a report step of any length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.wells.reading.layouts.rows import Rows

DAY, MONTH, STEP = "day", "month", "step"
LONGEST_STEP = 100  # days; longer ones say too little of single months
MICROSECONDS = 86_400e6


def month_of(days: np.ndarray) -> np.ndarray:
    """Times are in days, and months are counted, from the start of 1970."""
    return _converted(np.floor(days).astype(int), "D", "M")


def month_start(months: np.ndarray) -> np.ndarray:
    return _converted(months, "M", "D").astype(float)


def _converted(counts: np.ndarray, unit: str, other: str) -> np.ndarray:
    """By a table of the few distinct values, as the calendar is slow to work out a million times."""
    codes, distinct = pd.factorize(np.ravel(counts))
    return distinct.astype(f"M8[{unit}]").astype(f"M8[{other}]").astype(int)[codes].reshape(np.shape(counts))


def month_length(months: np.ndarray) -> np.ndarray:
    return month_start(months + 1) - month_start(months)


class Stamps:
    """The distinct pairs of well and time among the rows, in that order. Each is a *slot*."""

    def __init__(self, rows: Rows) -> None:
        order = np.lexsort((rows.times.asi8, rows.well))
        is_new = np.r_[True, (np.diff(rows.well[order]) != 0) | (np.diff(rows.times.asi8[order]) != 0)]
        self.slot = np.empty(len(order), int)  # of each row
        self.slot[order] = np.cumsum(is_new) - 1
        self.row = order[is_new]  # each slot's first
        self.well, self.times = rows.well[self.row], rows.times[self.row]
        self.days = self.times.asi8 / MICROSECONDS
        self.since = self.differences(self.days)  # NaN in a well's first slot
        self.until = np.r_[self.since[1:], np.nan]
        gaps = self.since[self.since > 0]
        self.usual = float(np.median(gaps)) if len(gaps) else 30.0
        self.are_daily = 0.9 < self.usual < 1.1
        self._even = len(gaps) > 3 and np.mean(np.abs(gaps - self.usual) < 0.01) > 0.9
        self.regular = not len(gaps) or np.mean(np.abs(gaps / self.usual - 1) < 0.15) > 0.8

    def differences(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.diff(self.well, prepend=-1) == 0, np.diff(values, prepend=np.nan), np.nan)

    def summed(self, values: np.ndarray) -> np.ndarray:
        """From rows to slots. NaN where no row has a value."""
        seen = ~np.isnan(values)
        return np.where(
            np.bincount(self.slot, seen) > 0, np.bincount(self.slot, np.where(seen, values, 0)), np.nan
        )

    @cached_property
    def days_of_month(self) -> pd.Series:
        """The share of the slots on each day, the commonest first. Any month's last counts as the 31st."""
        return pd.Series(np.where(self.times.is_month_end, 31, self.times.day)).value_counts(normalize=True)

    @property
    def on_firsts(self) -> bool:
        return list(self.days_of_month.index) == [1] and self.usual > 26

    @property
    def on_month_ends(self) -> bool:
        """Quarters, halves and thirds of months that are dated by their last day."""
        common = self.days_of_month.iloc[:3]
        return 31 in common.index and common.sum() > 0.95

    def cadence(self, stepped: bool, rates: bool) -> str:
        """`stepped` if the rows are known to be a simulator's."""
        shares = self.days_of_month.cumsum()
        if 26 < self.usual < 45:
            on_calendar = len(shares) == 1 if stepped else shares.iloc[0] > 0.8 or not self._even
            return MONTH if on_calendar else STEP
        if self.are_daily and not stepped:
            return DAY
        # Volumes on the same few days of each month, such as the 1st and the 16th, are parts of the month.
        in_parts = self.usual < 45 and shares.iloc[:4].max() > 0.95 and np.ptp(self.days) > 59
        return MONTH if in_parts and not (rates or stepped) else STEP


@dataclass(frozen=True)
class Periods:
    cadence: str
    start: np.ndarray  # of each slot, in days
    end: np.ndarray

    @property
    def length(self) -> np.ndarray:
        return self.end - self.start


def find_periods(stamps: Stamps, cadence: str, at_end: bool, simulator: bool) -> Periods:
    """With `at_end`, each date closes its period."""
    if cadence == STEP:
        return Periods(cadence, *_steps(stamps, at_end, simulator))
    day = np.floor(stamps.days)
    month = month_of(day - at_end * (cadence == MONTH))
    whole = np.full(len(day), cadence == MONTH)
    if cadence == DAY:  # older history is often kept by the month
        key = stamps.well * (np.ptp(month) + 1) + month
        alone = (np.diff(key, prepend=key[0] - 1) != 0) & (np.diff(key, append=key[-1] + 1) != 0)
        follows = alone & np.r_[False, alone[:-1]] & (np.abs(stamps.since - 29.5) < 2)
        whole = follows | np.r_[follows[1:], False]
    return Periods(
        cadence, np.where(whole, month_start(month), day), np.where(whole, month_start(month + 1), day + 1)
    )


def _steps(stamps: Stamps, at_end: bool, simulator: bool) -> tuple[np.ndarray, np.ndarray]:
    if stamps.usual > LONGEST_STEP:
        raise InputError(
            f"A well's rows are usually {stamps.usual:.0f} days apart, which says little of single months. "
            "Give at least a row a quarter."
        )
    # A person's "31 March" includes that day. A simulator's is the midnight at which it begins.
    days = stamps.days + (at_end and not simulator and stamps.on_month_ends)
    length, other = (stamps.since, stamps.until) if at_end else (stamps.until, stamps.since)
    if not simulator:  # then a long gap is rows that are missing
        length = np.where(length > (1.5 * stamps.usual if stamps.regular else LONGEST_STEP), np.nan, length)
    # A step with one open side is as long as its neighbour, or reaches the turn of a month that is near.
    guess = np.where(stamps.regular | ~(other < LONGEST_STEP), stamps.usual, other)
    guess = np.fmin(guess, other) if at_end else guess  # a simulator feels its way with short steps
    way = -1 if at_end else 1
    turn = month_start(month_of(days + way * guess + 15))
    guess = np.where(np.abs(way * (turn - days) - guess) < guess / 4, way * (turn - days), guess)
    far = days + way * np.where(np.isnan(length), guess, length)
    return (far, days) if at_end else (days, far)
