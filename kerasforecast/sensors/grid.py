"""From rows in a file's order to one row for each time step."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.io.clock import DAY, Clock, from_ticks
from kerasforecast.io.tables import Table
from kerasforecast.io.wording import Routine, counted
from kerasforecast.limits import check_limit
from kerasforecast.sensors import spacing
from kerasforecast.sensors.spacing import instants
from kerasforecast.sensors.values import Values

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

    def take(self, chosen: np.ndarray) -> None:
        self.times, self.series, self.rows = self.times[chosen], self.series[chosen], self.rows[chosen]
        for name, column in self.values.columns.items():
            self.values.columns[name] = column[chosen]

    def place(self, chosen: np.ndarray) -> str:
        return self.table.place(int(self.rows[chosen.argmax()]))

    def sort(self) -> None:
        blank = pd.isna(self.times)
        if blank.all():
            raise InputError(f"The time column of {self.table.name} is empty.")
        if blank.any():
            if blank.mean() > 0.5:
                raise InputError(f"Most rows have no time, the first on {self.place(blank)}. Fill it in.")
            self.table.note(f"Dropped {counted(blank.sum(), 'row')} with no time, from {self.place(blank)}.")
            self.take(~blank)
        if (np.diff(self.series) < 0).any():
            self.take(np.argsort(self.series, kind="stable"))
        moves = self._moves()
        if not (moves < 0).any():
            return
        if (moves < 0).sum() > 2 * (moves > 0).sum():
            self.take(np.lexsort((-np.arange(len(self.series)), self.series)))
            self.table.note(Routine("Turned the rows around, as the newest came first."))
        self._move_midnights()
        if (self._moves() < 0).any():
            self.take(np.lexsort((instants(self.times), self.series)))
            self.table.note(Routine("Sorted the rows by time."))

    def _moves(self) -> np.ndarray:
        return np.diff(instants(self.times))[~self.starts[1:]]

    def _move_midnights(self) -> None:
        """Some meters close each day with a row stamped 00:00 of the same date, meaning 24:00."""
        moves = self._moves()
        if not isinstance(self.times, pd.DatetimeIndex) or (moves > 0).mean() < 0.6:
            return
        local, starts = instants(self.times, wall=True), self.starts
        before = np.roll(local, 1)
        after = np.where(np.roll(starts, -1), np.iinfo(np.int64).max, np.roll(local, -1))
        late = (
            (local % DAY == 0) & ~starts & (before > local) & (before < local + DAY) & (after > local + DAY)
        )
        if (local + DAY - before)[late].min(initial=DAY) <= 1.5 * np.median(moves[moves > 0]) < DAY:
            moved = from_ticks(local + DAY * late).tz_localize(
                self.times.tz, ambiguous="NaT", nonexistent="NaT"
            )
            self.times = self.times.where(~late | moved.isna(), moved)
            self.table.note(
                Routine(
                    f"Moved {counted(late.sum(), 'midnight row')} a day on, as each closes the day it is dated."
                )
            )

    def drop_strays(self) -> None:
        """A stamp or two, years away from all the others, would be taken for the latest readings."""
        if not isinstance(self.times, pd.DatetimeIndex) or len(self.times) < 8:
            return
        values = instants(self.times)
        if np.ptp(values) < 366 * DAY:
            return
        distinct = np.unique(values)
        few = min(max(len(distinct) // 1000, 3), len(distinct) // 5)
        reach = max(distinct[-1 - few] - distinct[few], 360 * DAY)
        leaps = np.flatnonzero(np.diff(distinct) > reach)
        first = distinct[leaps[leaps < few].max(initial=-1) + 1]
        last = distinct[leaps[leaps >= len(distinct) - 1 - few].min(initial=len(distinct) - 1)]
        stray = (values < first) | (values > last)
        if stray.any():
            self.table.note(
                f"Dropped {counted(stray.sum(), 'row')} stamped far from all the others: "
                f"{self.times[stray][0]} on {self.place(stray)}."
            )
            self.take(~stray)

    def merge_repeats(self) -> None:
        repeat = ~self.starts & np.concatenate([[False], np.diff(instants(self.times)) == 0])
        if not repeat.any():
            return
        clash = np.zeros(len(repeat), bool)
        for column in self.values.columns.values():
            clash[1:] |= repeat[1:] & (np.abs(np.diff(column)) > 0)
        if clash.sum() > max(0.2 * len(clash), 4):
            raise InputError(
                f"{counted(clash.sum(), 'row')} repeat a time with other readings, such as "
                f"{self.times[clash][0]} on {self.place(clash)}. {self._advice_on_repeats(repeat)}"
            )
        if clash.any():
            first = self.times[clash][0]
            at_night = isinstance(first, pd.Timestamp) and first.tz is None and 1 <= first.hour <= 3
            self.table.note(
                f"Kept the first reading of {counted(clash.sum(), 'repeated stamp')}, such as {first} on "
                f"{self.place(clash)}." + " If clocks went back then, --timezone keeps both." * at_night
            )
        else:
            self.table.note(Routine(f"Merged {counted(repeat.sum(), 'repeated row')}."))
        self._merge(np.flatnonzero(~repeat))

    def _advice_on_repeats(self, repeat: np.ndarray) -> str:
        group = np.cumsum(~repeat)
        for name in self.table.names[:50]:
            ids, labels = pd.factorize(self.table.text(name)[self.rows])
            if 2 * len(labels) <= len(ids) and len(np.unique(group * len(labels) + ids)) > 0.99 * len(ids):
                return f"If {name!r} tells series apart, give --series {name!r}; or average them with --resample."
        return (
            "Give --series if they are of several series, --time twice if the hour is apart, or --resample."
        )

    def _merge(self, firsts: np.ndarray) -> None:
        """Make one row of each run that begins at `firsts`, from the first filled cell of each column."""
        index = np.arange(len(self.series))
        for name, column in self.values.columns.items():
            chosen = np.minimum.reduceat(np.where(np.isnan(column), len(index), index), firsts)
            self.values.columns[name] = np.append(column, np.nan)[chosen]
        self.times, self.series, self.rows = self.times[firsts], self.series[firsts], self.rows[firsts]

    def resample(self, clock: Clock) -> None:
        """Each row gets the mean of the readings up to its stamp, and the last of the labels."""
        ends = spacing.bin_ends(clock, self.times)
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

    def number_steps(self, clock: Clock) -> np.ndarray:
        """The step number of each row, once rows between steps have joined the next."""
        starts = self.starts
        steps, on_step = spacing.positions(clock, self.times, starts)
        shared = ~starts & np.concatenate([[False], np.diff(steps) == 0])
        if len(steps) >= 10 and (shared.mean() > 0.2 or on_step.mean() < 0.5):
            odd = shared | ~on_step
            fix = "Number the rows evenly, or leave the column out with --ignore."
            if clock.kind != "rows":
                fix = f"Average them to one step, as with --resample {spacing.suggested_step(self.times, starts)}."
            raise InputError(
                f"The times in {self.table.name} are not evenly spaced: the usual step is {clock}, but "
                f"{odd.mean():.0%} of rows are off it, such as {self.times[odd][0]} on {self.place(odd)}. {fix}"
            )
        if not shared.any():
            return steps
        self.table.note(
            f"Merged {counted(shared.sum(), 'row')} from between two steps into the next, near {self.place(shared)}."
        )
        # The row on the step gives the stamp. Failing that the latest does, so no reading is dated too early.
        self.take(np.lexsort((-np.arange(len(steps)), ~on_step, np.cumsum(~shared))))
        self._merge(np.flatnonzero(~shared))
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

    def fill_gaps(self, clock: Clock, steps: np.ndarray) -> np.ndarray:
        """Pad short gaps with blank rows. Returns each row's stretch."""
        starts = self.starts
        missing = np.where(starts[1:], 0, np.diff(steps) - 1)
        is_long = missing > LONGEST_GAP
        stretch = np.cumsum(starts | np.concatenate([[False], is_long])) - 1
        if is_long.any():
            longest = missing.argmax()
            self.table.note(
                Routine(
                    f"No window bridges {counted(is_long.sum(), 'long gap')}; the longest is "
                    f"{counted(missing[longest], 'step')}, after {self.times[longest]}."
                )
            )
        padding = np.append(np.where(is_long, 0, missing), 0)
        if not padding.any():
            return stretch
        total = len(steps) + int(padding.sum())
        check_limit("rows", total, "With its gaps filled, the input")
        check_limit("cells", total * len(self.values.columns), "With its gaps filled, the input")
        self.table.note(
            f"Added {counted(padding.sum(), 'blank row')} in {counted(np.count_nonzero(padding), 'short gap')}, "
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
            raise InputError(
                f"{name!r} is not static: it changes within {f'series {series!r}' if series else 'the series'}. "
                "Leave it out of --static, and it becomes a past input."
            )
        self.values.columns[name] = low[np.cumsum(starts) - 1]
