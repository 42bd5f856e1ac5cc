"""Reading the table of what is known about the steps to be forecast."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import SECOND, Clock, from_ticks
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import ordering, spacing
from kerasforecast.sensors.reading.grid import Grid
from kerasforecast.sensors.reading.opening import open_like
from kerasforecast.sensors.reading.read import sorted_rows

_CLASH = ""  # a name that no column has


def read_future(
    source: Any, options: SensorOptions, readings: Readings, times: pd.Index, series: np.ndarray
) -> pd.DataFrame:
    """The known-ahead columns at each of `times`, where `series` indexes `readings.series_names`."""
    # The future is a file of its own, so what was said of the readings' file counts only if it must.
    options = replace(
        options,
        sheet=None,
        separator=None,
        header_row=None,
        from_training=options.from_training & {"decimal", "encoding"},
    )
    try:
        return _read(source, replace(options, decimal=None, encoding=None), readings, times, series)
    except InputError:
        if not (options.decimal or options.encoding):
            raise
        return _read(source, options, readings, times, series)


def _read(
    source: Any, options: SensorOptions, readings: Readings, times: pd.Index, series: np.ndarray
) -> pd.DataFrame:
    clock, series = readings.clock, np.asarray(series)
    columns = replace(readings.columns, targets=[], past=[], static=[])
    plan = {
        readings.series_names[code]: times[rows]
        for code, rows in pd.Series(series).groupby(series).indices.items()
    }
    table, columns, options = open_like(source, options, columns, clock, plan)
    grid, names = sorted_rows(table, columns, options, clock)
    repeat = grid.repeats
    if clock.kind == "months" and not options.resample:
        repeat = ~grid.starts & (np.diff(clock.slots(grid.times), prepend=np.nan) == 0)
    # Rows that disagree matter only at the steps that are forecast, so a column takes them along.
    grid.values.columns[_CLASH] = np.where(ordering.clashes(grid, columns.known, repeat), grid.rows, np.nan)
    if options.resample:
        grid.values.labels[_CLASH] = []
        grid.resample(clock)
    else:
        grid.merge(np.flatnonzero(~repeat))

    wanted = spacing.instants(times)
    if not columns.time:
        wanted = (pd.Series(wanted).groupby(series).rank(method="dense").to_numpy(np.int64) - 1) * SECOND
    theirs = pd.Index(names).get_indexer(readings.series_names) if columns.series else np.zeros(1, int)
    rows = _nearest(grid, theirs[series], wanted, clock)

    def named(missed: np.ndarray) -> str:
        i = int(missed.argmax())
        when = str(times[i]) if columns.time else f"step {wanted[i] // SECOND + 1} after the last reading"
        which = f" of series {readings.series_names[series[i]]!r}" if columns.series else ""
        return when + which + (f" (and {missed.sum() - 1:,} more)" if missed.sum() > 1 else "")

    if (rows < 0).any():
        raise InputError(
            f"The future table has no row for {named(rows < 0)}. It needs one for every step of the forecast."
        )
    grid.take(rows)
    clash = grid.values.columns.pop(_CLASH)
    if (twice := ~np.isnan(clash)).any():
        raise ordering.two_plans(named(twice), table.place(int(clash[twice][0])))
    for name, column in grid.values.columns.items():
        if (blank := np.isnan(column)).any():
            raise InputError(
                f"The future table needs a value of {name!r} for {named(blank)}, on {grid.place(blank)}."
            )
    return grid.values.frame(len(rows))


def _nearest(grid: Grid, series: np.ndarray, wanted: np.ndarray, clock: Clock) -> np.ndarray:
    """The row of each series that lies on each wanted step, jitter allowed, or -1."""
    have = spacing.instants(grid.times)
    # A monthly plan may be dated on any day of its month.
    if clock.kind == "months":
        have, wanted = (clock.slots(t) for t in (grid.times, from_ticks(wanted, grid.times.tz)))
    slack = 0.24 if clock.kind == "months" else 0.24 * (clock.seconds or clock.step) * SECOND
    rows = np.full(len(wanted), -1)
    for code, asked in pd.Series(series).groupby(series).indices.items():
        first, end = np.searchsorted(grid.series, [code, code + 1])
        if first < end:
            later = np.minimum(first + np.searchsorted(have[first:end], wanted[asked]), end - 1)
            earlier = np.maximum(later - 1, first)
            misses = np.abs(have[[earlier, later]] - wanted[asked])
            rows[asked] = np.where(misses.min(0) <= slack, np.where(misses.argmin(0), later, earlier), -1)
    return rows
