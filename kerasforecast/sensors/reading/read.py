"""Reading a plant's table for training, or new data for a trained model."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import listed
from kerasforecast.core.wording import counted, quoted, some
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.io.tables.table import Table
from kerasforecast.sensors.data import Readings, SensorColumns
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import ordering, spacing, working_hours
from kerasforecast.sensors.reading.bad_readings import suspect_columns
from kerasforecast.sensors.reading.grid import Grid
from kerasforecast.sensors.reading.opening import open_for_training, open_like
from kerasforecast.sensors.reading.values import read_series, read_stamps, read_values


def read(source: Any, options: SensorOptions, like: tuple[SensorColumns, Clock] | None = None) -> Readings:
    """`like` is what a model was trained on. New data must have those columns and that step."""
    steps = _forecast_steps(options)
    trained_clock = like[1] if like else None
    if like is None:
        table, columns = open_for_training(source, options)
    else:
        table, columns, options = open_like(source, options, *like)
    grid, series_names = sorted_rows(table, columns, options, trained_clock)
    if like:
        ordering.check_plan(grid, columns)
    ordering.drop_strays(grid)
    clock = (
        _settle_clock(grid, columns, options, trained_clock) if columns.time or options.resample else Clock()
    )
    positions, measured = grid.number_steps(clock), columns.targets + columns.past
    if like is None:
        clock = working_hours.found_in(grid, clock, measured + columns.known)
    if clock.hours:
        positions = working_hours.without_closed_steps(grid, clock, positions, measured)
    positions = grid.drop_blank_runs(positions, measured + columns.known)
    stretch = grid.fill_gaps(clock, positions, stamped=bool(columns.time))
    for name in columns.static:
        grid.spread_static(name, series_names)

    values, times = grid.values, grid.times
    if times.dtype.kind == "f" and not (times.to_numpy() % 1).any():
        times = times.astype(np.int64)
    if like is None:
        columns = replace(
            _with_readings(grid, columns),
            valid=values.valid,
            placeholders=values.placeholders or None,
            spans=values.spans,
            day_first=table.day_first,
        )
        numbers = {
            n: v for n, v in values.columns.items() if n not in values.labels and n not in columns.static
        }
        table.notes.extend(suspect_columns(numbers, times))
    else:
        columns = like[0] if table.day_first is None else replace(like[0], day_first=table.day_first)
    present, series = np.unique(grid.series, return_inverse=True)
    return Readings(
        columns=columns,
        values=values,
        times=times,
        clock=clock,
        series=series,
        series_names=[series_names[i] for i in present],
        stretch=stretch,
        horizon=steps[-1],
        steps=steps,
        lookback=None if options.lookback is None else int(options.lookback),
        notes=_briefly(table.notes),
        validation_size=None if options.validation_size is None else int(options.validation_size),
        rows_read=len(table),
        lab_delay=int(options.lab_delay),
        first_rows=grid.rows[grid.starts],
        quantiles=[float(level) for level in listed(options.quantile)],
        above=None if options.above is None else float(options.above),
    )


def _forecast_steps(options: SensorOptions) -> list[int]:
    if options.lab_delay and options.horizon:
        raise InputError("--lab-delay is for a soft sensor. Give --horizon 0 with it.")
    if options.delay is None:
        return list(range(1, options.horizon + 1)) or [0]
    if options.horizon not in (1, options.delay):
        raise InputError("Give --horizon for every step up to it, or --delay for that step alone, not both.")
    return [int(options.delay)]


def sorted_rows(
    table: Table, columns: SensorColumns, options: SensorOptions, clock: Clock | None
) -> tuple[Grid, list[str]]:
    series, names = read_series(table, columns.series)
    if columns.time:
        times = read_stamps(table, columns.time, series, clock, columns.day_first)
    elif columns.series:
        times = pd.Index(pd.Series(series).groupby(series).cumcount().to_numpy())
    else:
        times = pd.Index(table.row_numbers)
    grid = Grid(table, read_values(table, columns, options, series), times, series, np.arange(len(table)))
    ordering.sort(grid)
    return grid, names


def _settle_clock(grid: Grid, columns: SensorColumns, options: SensorOptions, trained: Clock | None) -> Clock:
    if options.resample:
        clock = spacing.resampling_clock(options.resample, grid.times)
        count = len(grid.times)
        ordering.check_one_series(grid)
        grid.resample(clock, columns.targets + columns.past)
        spacing.check_not_finer(clock, grid.times, grid.starts)
        note = f"Averaged {counted(count, 'row')} to one {clock}; each is stamped at the end of its period."
        grid.table.note(note, routine=True)
        return clock
    ordering.merge_repeats(grid)
    if trained is None:
        return spacing.infer_clock(grid.times, grid.starts)
    spacing.check_clock(trained, grid.times, grid.starts, grid.table.name)
    return spacing.on_own_calendar(trained, grid.times)


def _briefly(notes: Notes) -> Notes:
    """A historian's status words can put the same note on each of a hundred columns."""
    alike = [note for note in notes if re.fullmatch(r"(['\"]).*\1: took .* as missing\.", note)]
    if len(alike) > 5:
        for note in alike[4:]:
            notes.remove(note)
        notes.add(f"Likewise for {some([note.partition(': took')[0] for note in alike[4:]])}.")
    return notes


def _with_readings(grid: Grid, columns: SensorColumns) -> SensorColumns:
    """Leave out the inputs that held nothing but bad readings, as a logger's unused channels do."""
    values = grid.values.columns
    blank = [name for name in values if np.isnan(values[name]).all()]
    for name in set(blank) & set(columns.targets):
        raise InputError(f"No reading of {name!r} is left once missing and invalid values are removed.")
    staged = [name for stage in columns.stages for name in stage]
    unused = [name for name in blank if name in columns.past and name not in staged + columns.categorical]
    if unused:
        grid.table.note(f"Left out {quoted(unused)}: no readings.")
    for name in unused:
        del values[name]
    if not values:
        raise InputError(f"{grid.table.name} has no column of readings. {' '.join(grid.table.notes)}")
    return replace(columns, past=[name for name in columns.past if name not in unused])
