"""Read a field's production table, for training or for a trained model."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import Format
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import Table, read_table
from kerasforecast.io.tables.time_columns import find_time_columns
from kerasforecast.wells.data import Field, Locations, WellColumns
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.column_names import required, well_column
from kerasforecast.wells.reading.locations import check_located, read_locations
from kerasforecast.wells.reading.monthly import Monthly, Rows
from kerasforecast.wells.reading.roles import assign_roles

RATE_WORDS = re.compile(r"(?<![a-z])(rate|b[ow]?pd)(?![a-z])|(/|per.?)(d|day)(?![a-z])", re.IGNORECASE)


def read_field(source: Any, options: WellOptions) -> Field:
    table = read_table(source, options)
    notes = Notes()
    well = table.find(options.well) if options.well else required(table, "well", "Name it with --well.")
    date = table.find_all(options.date) or date_columns(table)
    rows = Rows(table, well, date, notes)
    columns = assign_roles(rows, well, date, options)
    field = _field(rows, columns, read_locations(options, well, notes), options.horizon, options)

    for target in columns.targets:
        if not (field.column(target) > 0).any():
            raise InputError(f"No well has any {target!r}, so there is nothing to forecast. Check --target.")
    if field.injecting.any() and not field.locations.gives_links:
        field.notes.add(
            "Injectors are not linked to producers. To link them, give --connections, or a --wells file "
            "with x and y or latitude and longitude."
        )
    if columns.injection is None and (field.locations.gives_links or columns.known):
        field.notes.add("Found no injection column, so no wells are linked. Name it with --injection.")
    for name in filter(RATE_WORDS.search, [] if rows.daily else columns.volumes):
        field.notes.add(
            f"{name!r} looks like a rate, but is read as each month's total. Multiply a rate by its days."
        )
    if field.locations.connections is not None:
        _check_connections(field)
    return field


def reread_field(
    source: Any, options: WellOptions, columns: WellColumns, locations: Locations, horizon: int
) -> Field:
    """New data, with the columns that a model was trained on."""
    rows = open_rows(source, options, columns)
    field = _field(
        rows, columns, read_locations(options, columns.well, rows.notes, locations), horizon, options
    )
    if options.connections is not None:
        _check_connections(field)
    return field


def open_rows(source: Any, options: Format, columns: WellColumns) -> Rows:
    """The order of day and month that held in training gives way if the new dates prove the other."""
    day_first = columns.day_first if options.day_first is None else options.day_first
    table = read_table(source, replace(options, day_first=None))
    well = well_column(table, columns.well)
    same_dates = all(table.has(name) for name in columns.date)
    return Rows(table, well, columns.date if same_dates else date_columns(table), Notes(), day_first)


def date_columns(table: Table) -> list[str]:
    if found := find_time_columns(table):
        return found
    raise InputError(f"Found no date column among {quoted(table.names, 20)}. Name it with --date.")


def _field(
    rows: Rows, columns: WellColumns, locations: Locations, horizon: int, options: WellOptions
) -> Field:
    rows.check_strays()
    monthly = rows.by_month(columns.inputs, columns)
    check_located(locations, monthly.wells, monthly.first_rows, rows.table)
    totals = np.nansum(monthly.values, axis=(0, 1))
    stop = _last_whole_month(monthly, columns, rows.notes) + 1
    values = monthly.values[:, :stop].astype("float32")
    order = _well_order(values, locations.points(monthly.wells), monthly.wells)
    return Field(
        columns=columns,
        wells=[monthly.wells[index] for index in order],
        months=monthly.months[:stop],
        values=values[order],
        locations=locations,
        horizon=horizon,
        stamp_day=monthly.stamp_day,
        with_totals=options.totals,
        totals_read={name: round(float(totals[columns.inputs.index(name)]), 3) for name in columns.volumes},
        notes=Notes(rows.table.notes, rows.notes),
        plan_format=options.for_other_files(),
    )


def _last_whole_month(monthly: Monthly, columns: WellColumns, notes: Notes) -> int:
    last = len(monthly.months) - 1
    if monthly.unfinished is not None:
        month = monthly.unfinished.to_period("M")
        notes.add(f"Left out {month}: the daily values stop on {monthly.unfinished:%Y-%m-%d}.")
        last = monthly.months.get_loc(month) - 1
    targets = monthly.values[:, : last + 1, : len(columns.targets)]
    reported = np.flatnonzero(~np.isnan(targets).all(axis=(0, 2)))
    if not len(reported):
        raise InputError(f"There is no whole month of {quoted(columns.targets)} in the table.")
    if reported[-1] < last:
        notes.add(
            f"Left out the months after {monthly.months[reported[-1]]}: no well reports a target there."
        )
    if len(reported) > 2 and np.median(np.diff(reported)) > 1:
        raise InputError("Most months have no rows at all. Give a row a day, or a row a month.")
    return int(reported[-1])


def _well_order(values: np.ndarray, points: np.ndarray, names: list[str]) -> np.ndarray:
    """By each well's first month, so that neither names, row order nor later data steer training."""
    start = np.argmax(~np.isnan(values).all(axis=-1), axis=1)
    first_values = values[np.arange(len(values)), start]
    return np.lexsort((np.array(names), *points.T, *first_values.T, start))


def _check_connections(field: Field) -> None:
    pairs = [pair[:2] for pair in field.locations.connections or []]
    if strangers := sorted({well for pair in pairs for well in pair} - set(field.wells)):
        field.notes.add(f"The connections name wells that have no production rows: {quoted(strangers)}.")
    injectors = {well for well, ever in zip(field.wells, field.injectors, strict=True) if ever}
    if injectors and not any(source in injectors for source, _ in pairs):
        raise InputError(
            "No connection starts at a well that injects. Check the well names, and that the injector "
            "and producer columns are not swapped."
        )
