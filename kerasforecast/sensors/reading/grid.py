"""From rows in a file's order to one row for each time step."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.core.wording import counted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import DAY, SECOND, Clock
from kerasforecast.io.tables.table import Table
from kerasforecast.limits import check_limit
from kerasforecast.sensors.data import Values
from kerasforecast.sensors.reading import spacing
from kerasforecast.sensors.reading.spacing import instants

LONGEST_GAP = 24  # missing steps that are still bridged by blank rows


@dataclass
class Grid:
    """Rows that are sorted, merged and padded step by step. Every step writes what it did in the notes."""

    table: Table
    values: Values
    times: pd.Index
    series: np.ndarray
    rows: np.ndarray  # where each row is in the table, for messages

    @property
    def starts(self) -> np.ndarray:
        return np.concatenate([[True], self.series[1:] != self.series[:-1]])

    @property
    def repeats(self) -> np.ndarray:
        """The rows that have the series and stamp of the row before."""
        return ~self.starts & np.concatenate([[False], np.diff(instants(self.times)) == 0])

    def take(self, chosen: np.ndarray) -> None:
        self.times, self.series, self.rows = self.times[chosen], self.series[chosen], self.rows[chosen]
        for name, column in self.values.columns.items():
            self.values.columns[name] = column[chosen]

    def place(self, chosen: np.ndarray) -> str:
        return self.table.place(int(self.rows[chosen.argmax()]))

    def merge(self, firsts: np.ndarray) -> None:
        """Make one row of each run that begins at `firsts`, from the first filled cell of each column."""
        index = np.arange(len(self.series))
        for name, column in self.values.columns.items():
            chosen = np.minimum.reduceat(np.where(np.isnan(column), len(index), index), firsts)
            self.values.columns[name] = np.append(column, np.nan)[chosen]
        self.times, self.series, self.rows = self.times[firsts], self.series[firsts], self.rows[firsts]

    def resample(self, clock: Clock, measured: Sequence[str] = ()) -> None:
        """Each row gets the mean of the readings up to its stamp, and the last of the labels.

        The `measured` columns are left blank in a series' last period, if that is not over yet.
        """
        gaps = np.diff(instants(self.times))[~(self.starts | self.repeats)[1:]]
        gap, until = np.median(gaps) if len(gaps) else np.inf, self.times
        if gap < 0.9 * (clock.seconds or 0) * SECOND and not (instants(until, wall=True) % DAY).any():
            until = until + pd.DateOffset(days=1)  # a date stands for its whole day
        ends = spacing.bin_ends(clock, until)
        self._blank_unfinished(measured, instants(ends), instants(ends) - instants(until) > 1.5 * gap)
        firsts = np.flatnonzero(self.starts | np.concatenate([[False], np.diff(instants(ends)) != 0]))
        index = np.arange(len(ends))
        for name, column in self.values.columns.items():
            filled = ~np.isnan(column)
            if name in self.values.labels:
                merged = np.append(column, np.nan)[np.maximum.reduceat(np.where(filled, index, -1), firsts)]
            else:
                counts = np.add.reduceat(filled.astype(np.int64), firsts)
                merged = np.add.reduceat(np.where(filled, column, 0), firsts) / np.where(
                    counts, counts, np.nan
                )
            self.values.columns[name] = merged
        self.times, self.series, self.rows = ends[firsts], self.series[firsts], self.rows[firsts]

    def _blank_unfinished(self, measured: Sequence[str], periods: np.ndarray, early: np.ndarray) -> None:
        """The mean of half a period would pass for the whole one's, and it is what a forecast starts from."""
        has_reading = np.zeros(len(periods), bool)
        for name in measured:
            has_reading |= ~np.isnan(self.values.columns[name])
        last = np.full(self.series.max() + 1, -1)
        np.maximum.at(last, self.series[has_reading], np.flatnonzero(has_reading))
        last = last[self.series]
        unfinished = (last >= 0) & early[last] & (periods == periods[last])
        if unfinished.any():
            self.table.note(
                f"Left out the readings from {self.times[unfinished][0]} on: their period is not over."
            )
            for name in measured:
                self.values.columns[name] = np.where(unfinished, np.nan, self.values.columns[name])

    def number_steps(self, clock: Clock) -> np.ndarray:
        """The step number of each row, once rows between steps have joined the next."""
        starts = self.starts
        steps, on_step = spacing.positions(clock, self.times, starts)
        shared = ~starts & np.concatenate([[False], np.diff(steps) == 0])
        if len(steps) >= 10 and (shared.mean() > 0.2 or on_step.mean() < 0.5):
            odd = shared | ~on_step
            fix = "Number the rows evenly, or leave the column out with --ignore."
            if clock.kind != "rows":
                fix = f"Average them, as with --resample {spacing.suggested_step(self.times, starts)}."
            raise InputError(
                f"The times in {self.table.name} are not evenly spaced: the usual step is {clock}, but "
                f"{odd.mean():.0%} of rows are off it, as is {self.times[odd][0]} on {self.place(odd)}. {fix}"
            )
        if not shared.any():
            return steps
        self.table.note(
            f"Merged {counted(shared.sum(), 'row')} between steps into the next, near {self.place(shared)}."
        )
        # The row on the step gives the stamp. Failing that the latest does, so no reading is dated too early.
        self.take(np.lexsort((-np.arange(len(steps)), ~on_step, np.cumsum(~shared))))
        self.merge(np.flatnonzero(~shared))
        return steps[~shared]

    def drop_blank_runs(self, steps: np.ndarray, watched: list[str]) -> np.ndarray:
        """A long run of blank rows is a gap like any other, unless it ends its series."""
        blank = np.ones(len(steps), bool)
        for name in watched:
            blank &= np.isnan(self.values.columns[name])
            if not blank.any():
                return steps
        index, starts = np.arange(len(steps)), self.starts
        before = np.maximum.accumulate(np.where(~blank | starts, index, 0))
        after = np.minimum.accumulate(np.where(blank, len(steps) - 1, index)[::-1])[::-1]
        resumes = ~blank[after] & (self.series[after] == self.series)
        drop = blank & resumes & (steps[after] - steps[before] - ~blank[before] > LONGEST_GAP)
        self.take(~drop)
        return steps[~drop]

    def fill_gaps(self, clock: Clock, steps: np.ndarray, stamped: bool) -> np.ndarray:
        """Pad short gaps with blank rows. Returns each row's stretch."""
        starts = self.starts
        if not stamped:  # nothing says how long after one file the next begins
            starts = starts | (np.diff(self.table.files[self.rows], prepend=0) != 0)
            if (starts != self.starts).any():
                self.table.note(
                    "The files have no times, so they are taken as pieces of one series, and no window spans "
                    "two. If each is a series of its own, give --series 'file'."
                )
        missing = np.where(starts[1:], 0, np.diff(steps) - 1)
        is_long = missing > LONGEST_GAP
        stretch = np.cumsum(starts | np.concatenate([[False], is_long])) - 1
        if is_long.any():
            longest = missing.argmax()
            self.table.note(
                f"No window bridges {counted(is_long.sum(), 'long gap')}; the longest is "
                f"{counted(missing[longest], 'step')}, after {self.times[longest]}.",
                routine=True,
            )
        padding = np.append(np.where(is_long, 0, missing), 0)
        if not padding.any():
            return stretch
        total = len(steps) + int(padding.sum())
        check_limit("rows", total, "With its gaps filled, the input")
        check_limit("cells", total * len(self.values.columns), "With its gaps filled, the input")
        self.table.note(
            f"Added {counted(padding.sum(), 'blank row')} in {counted((padding > 0).sum(), 'short gap')}, "
            f"the last after {self.times[np.flatnonzero(padding)[-1]]}."
        )
        source = np.repeat(np.arange(len(steps)), padding + 1)
        ahead = np.arange(total) - np.searchsorted(source, source)
        self.take(source)
        self.times = self.times.where(ahead == 0, clock.shift(self.times, ahead))
        for column in self.values.columns.values():
            column[ahead > 0] = np.nan
        return stretch[source]

    def spread_static(self, name: str, series_names: list[str]) -> None:
        """A static value need be written only once in each series."""
        column, starts = self.values.columns[name], self.starts
        low, high = (extreme.reduceat(column, np.flatnonzero(starts)) for extreme in (np.fmin, np.fmax))
        varies = high - low > 1e-9 * np.abs(high)
        if varies.any():
            series = series_names[self.series[starts][varies.argmax()]]
            where = f"series {series!r}" if series else "the series"
            raise InputError(
                f"{name!r} is not static: it changes within {where}. "
                "Leave it out of --static, and it becomes a past input."
            )
        self.values.columns[name] = low[np.cumsum(starts) - 1]
