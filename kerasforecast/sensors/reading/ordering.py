"""Putting a file's rows in time order, with no stamp left twice or astray."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from kerasforecast.core.wording import counted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import DAY, from_ticks
from kerasforecast.sensors.data import SensorColumns
from kerasforecast.sensors.reading.grid import Grid
from kerasforecast.sensors.reading.spacing import instants


def sort(grid: Grid) -> None:
    blank = pd.isna(grid.times)
    if blank.all():
        raise InputError(f"The time column of {grid.table.name} is empty.")
    if blank.any():
        lost = np.zeros_like(blank)
        for column in grid.values.columns.values():
            lost |= blank & ~np.isnan(column)
        if lost.sum() > max(0.2 * len(lost), 2):
            raise InputError(
                f"{lost.sum():,} rows have no time, the first on {grid.place(lost)}. Fill it in."
            )
        if lost.any():
            grid.table.note(f"Dropped {counted(lost.sum(), 'row')} with no time, from {grid.place(lost)}.")
        grid.take(~blank)
    if (np.diff(grid.series) < 0).any():
        grid.take(np.argsort(grid.series, kind="stable"))
    moves = _moves(grid)
    if not (moves < 0).any():
        return
    if (moves < 0).sum() > 2 * (moves > 0).sum():
        grid.take(np.lexsort((-np.arange(len(grid.series)), grid.series)))
        grid.table.note("Turned the rows around, as the newest came first.", routine=True)
    _move_midnights(grid)
    if (_moves(grid) < 0).any():
        grid.take(np.lexsort((instants(grid.times), grid.series)))
        grid.table.note("Sorted the rows by time.", routine=True)


def _moves(grid: Grid) -> np.ndarray:
    return np.diff(instants(grid.times))[~grid.starts[1:]]


def _move_midnights(grid: Grid) -> None:
    """Some meters close each day with a row stamped 00:00 of the same date, meaning 24:00."""
    moves = _moves(grid)
    if not isinstance(grid.times, pd.DatetimeIndex) or (moves > 0).mean() < 0.6:
        return
    local, starts = instants(grid.times, wall=True), grid.starts
    before = np.roll(local, 1)
    after = np.where(np.roll(starts, -1), np.iinfo(np.int64).max, np.roll(local, -1))
    late = (local % DAY == 0) & ~starts & (before > local) & (before < local + DAY) & (after > local + DAY)
    if (local + DAY - before)[late].min(initial=DAY) <= 1.5 * np.median(moves[moves > 0]) < DAY:
        moved = from_ticks(local + DAY * late).tz_localize(grid.times.tz, ambiguous="NaT", nonexistent="NaT")
        grid.times = grid.times.where(~late | moved.isna(), moved)
        rows = counted(late.sum(), "midnight row")
        grid.table.note(f"Moved {rows} a day on, as each closes the day that it is dated.", routine=True)


def drop_strays(grid: Grid) -> None:
    """A stamp or two, years away from all the others, would be taken for the latest readings."""
    if not isinstance(grid.times, pd.DatetimeIndex) or len(grid.times) < 8:
        return
    values = instants(grid.times)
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
        grid.table.note(
            f"Dropped {counted(stray.sum(), 'row')} stamped far from all the others: "
            f"{grid.times[stray][0]} on {grid.place(stray)}."
        )
        grid.take(~stray)


def clashes(grid: Grid, names: Iterable[str], repeat: np.ndarray) -> np.ndarray:
    """Of the rows that `repeat` the one before, those whose time has two values in one of these columns."""
    firsts = np.flatnonzero(~repeat)
    differ = np.zeros(len(firsts), bool)
    for name in names if repeat.any() else ():
        column = grid.values.columns[name]
        differ |= np.fmax.reduceat(column, firsts) > np.fmin.reduceat(column, firsts)
    return repeat & differ[np.cumsum(~repeat) - 1]


def two_plans(when: object, place: str) -> InputError:
    return InputError(f"The plan has rows for {when} that disagree, one of them on {place}. Keep one.")


def check_plan(grid: Grid, columns: SensorColumns) -> None:
    """The rows after a series' last reading are its plan, and which of two is meant cannot be guessed."""
    clash = clashes(grid, columns.known, grid.repeats)
    if clash.any():
        at = instants(grid.times)
        measured = np.any([~np.isnan(grid.values.columns[name]) for name in columns.targets], axis=0)
        last = np.full(grid.series.max() + 1, at.min() - 1)
        np.maximum.at(last, grid.series[measured], at[measured])
        if (clash := clash & (at > last[grid.series])).any():
            raise two_plans(grid.times[clash][0], grid.place(clash))


def check_one_series(grid: Grid) -> None:
    """Rows that share a time may be averaged, but not if they are plainly of different things."""
    repeat = grid.repeats
    if clashes(grid, grid.values.columns, repeat).mean() > 0.2:
        if advice := _what_tells_apart(grid, repeat, grid.values.labels):
            raise InputError(f"--resample would average rows of different series. {advice}")
        grid.table.note("Averaged rows that share a time. If they are of several series, give --series.")


def merge_repeats(grid: Grid) -> None:
    repeat = grid.repeats
    if not repeat.any():
        return
    clash = clashes(grid, grid.values.columns, repeat)
    if clash.sum() > max(0.2 * len(clash), 4):
        advice = _what_tells_apart(grid, repeat, grid.table.names[:50]) or (
            "Give --series if they are of several series, --time twice if the hour is apart, or --resample."
        )
        raise InputError(
            f"{counted(clash.sum(), 'row')} repeat a time with other readings, such as "
            f"{grid.times[clash][0]} on {grid.place(clash)}. {advice}"
        )
    if clash.any():
        first = grid.times[clash][0]
        at_night = isinstance(first, pd.Timestamp) and first.tz is None and 1 <= first.hour <= 3
        grid.table.note(
            f"Kept the first reading of {counted(clash.sum(), 'repeated stamp')}, such as {first} on "
            f"{grid.place(clash)}." + " If clocks went back then, --timezone keeps both." * at_night
        )
    else:
        grid.table.note(f"Merged {counted(repeat.sum(), 'repeated row')}.", routine=True)
    grid.merge(np.flatnonzero(~repeat))


def _what_tells_apart(grid: Grid, repeat: np.ndarray, names: Iterable[str]) -> str | None:
    group = np.cumsum(~repeat)

    def tells(column: np.ndarray) -> bool:
        ids, labels = pd.factorize(column[grid.rows])
        return 2 * len(labels) <= len(ids) and len(np.unique(group * len(labels) + ids)) > 0.99 * len(ids)

    for name in names:
        if tells(grid.table.text(name)):
            return (
                f"If {name!r} tells series apart, give --series {name!r}; if it names what each row "
                f"measures, --tag {name!r}."
            )
    if tells(grid.table.files):
        return "If each file is a series, give --series 'file'; if each holds one tag, --tag 'file'."
    return None
