"""Read a field's production tables, for training or for a trained model."""

from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import foreseen, placeholders
from kerasforecast.io.tables.bad_cells import declared_for
from kerasforecast.wells.data import Conventions, Field, Locations, WellColumns
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts.files import find_injected_water, open_files
from kerasforecast.wells.reading.layouts.rows import Rows
from kerasforecast.wells.reading.locations import check_located, read_locations
from kerasforecast.wells.reading.roles import assign_roles, find_sources
from kerasforecast.wells.reading.volumes.amounts import Amounts
from kerasforecast.wells.reading.volumes.cells import LATER, TRAINING, Cells
from kerasforecast.wells.reading.volumes.kinds import kinds_said
from kerasforecast.wells.reading.volumes.monthly import Monthly, by_month


def read_field(source: Any, options: WellOptions) -> Field:
    opened, notes = open_files(source, options, options), Notes()
    find_injected_water(opened, named=options.injection)
    columns = assign_roles(opened, options, notes)
    tables = _read_amounts(opened, columns, options, TRAINING)
    columns = _as_found(columns, tables)
    field = _field(tables, columns, read_locations(options, columns.well, notes), options.horizon, notes)
    field = replace(field, columns=_with_codes(field, options))

    for target in columns.targets:
        if not (field.column(target) > 0).any():
            raise InputError(f"No well has any {target!r}, so there is nothing to forecast. Check --target.")
    if field.injecting.any() and not field.locations.gives_links:
        field.notes.add(
            "Injectors are not linked to producers. To link them, give --connections, or a --wells file "
            "with x and y or latitude and longitude."
        )
    if columns.injection is None and (field.locations.gives_links or columns.known or len(opened) > 1):
        field.notes.add("Found no injection column, so no wells are linked. Name it with --injection.")
    if field.locations.connections is not None:
        _check_connections(field)
    return field


def reread_field(
    source: Any, options: WellOptions, columns: WellColumns, locations: Locations, horizon: int
) -> Field:
    """New data, with the columns that a model was trained on."""
    opened, notes = open_files(source, options, options, columns), Notes()
    if columns.injection:
        find_injected_water(opened, named=columns.injection)
    tables = _read_amounts(opened, columns, options, LATER)
    field = _field(tables, columns, read_locations(options, columns.well, notes, locations), horizon, notes)
    if options.connections is not None:
        _check_connections(field)
    return field


def _read_amounts(opened: list[Rows], columns: WellColumns, options: WellOptions, use: str) -> list[Amounts]:
    found = find_sources(opened, columns.inputs, columns)
    for name in columns.inputs:
        if not any(name in sources for sources in found):
            opened[0].table.find(name)
            raise InputError(
                f"{name!r} holds only injected water in these files, but the model reads it as produced."
            )
    kinds = kinds_said(found, columns, options, use)
    tables: list[Amounts] = []
    for index in sorted(range(len(opened)), key=lambda index: columns.targets[0] not in found[index]):
        tables.append(
            Amounts(Cells(opened[index], found[index], columns, options, use), kinds[index], not tables)
        )
        # What the first target's table shows of the dates holds for the others too.
        columns = replace(columns, conventions=replace(columns.conventions, dated_at_end=tables[0].at_end))
    return tables


def _as_found(columns: WellColumns, tables: list[Amounts]) -> WellColumns:
    """With what reading the training files showed, for later ones."""
    options = tables[0].cells.options
    having = {name: [table for table in tables if name in table.values] for name in columns.inputs}
    # Of several files, the one that gave a column its name speaks for it.
    owner = {
        name: min(each, key=lambda t: t.cells.sources[name].source != name) for name, each in having.items()
    }
    units = {name: owner[name].cells.sources[name].heading.unit for name in columns.volumes}
    codes = {
        name: {code for t in each for code in t.cells.placeholders[name]} for name, each in having.items()
    }
    conventions = Conventions(
        kinds={name: owner[name].kinds[name] for name in columns.volumes},
        units={name: unit for name, unit in units.items() if unit},
        flag="rates" if options.rates else "volumes" if options.volumes else None,
        dated_at_end=tables[0].at_end,
        parts=[name for table in tables for name in table.parts],
        totals=[name for table in tables for name in table.cells.totals],
        placeholders={name: sorted(each) for name, each in codes.items() if each},
        spans={name: span for name, table in owner.items() if (span := table.cells.span(name))},
    )
    full_day = owner[columns.days_on].full_day if columns.days_on else 1.0
    return replace(columns, full_day=full_day, conventions=conventions)


def _with_codes(field: Field, options: WellOptions) -> WellColumns:
    """With the values that the saved model is to take as not reported, as `predict` would."""
    columns, codes = field.columns, {}
    for name in columns.inputs:
        values = field.column(name)
        usual = (
            [] if np.isnan(values).all() else foreseen([float(np.nanmin(values)), float(np.nanmax(values))])
        )
        kept = placeholders(declared_for(name, options.keep)[0])
        codes[name] = sorted({*usual, *columns.conventions.placeholders.get(name, [])} - {*kept})
    return replace(columns, conventions=replace(columns.conventions, codes=codes))


def _field(
    tables: list[Amounts], columns: WellColumns, locations: Locations, horizon: int, notes: Notes
) -> Field:
    options = tables[0].cells.options
    monthly = by_month(tables, columns.inputs, columns, notes)
    check_located(locations, monthly.wells, monthly.place)
    stop = _last_whole_month(monthly, columns, notes) + 1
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
        totals_read={
            name: round(float(monthly.totals[columns.inputs.index(name)]), 3) for name in columns.volumes
        },
        notes=Notes(*(table.rows.table.notes for table in tables), notes),
        plan_format=options.for_other_files(),
    )


def _last_whole_month(monthly: Monthly, columns: WellColumns, notes: Notes) -> int:
    last = len(monthly.months) - 1
    if monthly.unfinished is not None:
        month = monthly.unfinished.to_period("M")
        notes.add(f"Left out {month}: the values stop on {monthly.unfinished:%Y-%m-%d}.")
        last = month.ordinal - monthly.months[0].ordinal - 1
    targets = monthly.values[:, : max(last + 1, 0), : len(columns.targets)]
    reported = np.flatnonzero(~np.isnan(targets).all(axis=(0, 2)))
    if not len(reported):
        raise InputError(f"There is no whole month of {quoted(columns.targets)} in the table.")
    if len(reported) > 2 and np.median(np.diff(reported)) > 1:
        raise InputError("Most months have no rows at all. Give a row a day, or a row a month.")
    # One well may be shut in. Zeros for all of them are rows that wait for their numbers.
    flowing = targets > 0
    stop = (
        np.flatnonzero(flowing.any(axis=(0, 2)))[-1] if flowing.any(axis=(1, 2)).sum() > 1 else reported[-1]
    )
    # A sheet may be laid out to the year's end, but then nothing else flows there either.
    others = monthly.values[:, stop + 1 : reported[-1] + 1, columns.positions(columns.volumes)] > 0
    if reported[-1] - stop > (3 if others.any(axis=(0, 2)).all() else 11):
        stop = reported[-1]  # the field has shut
    if stop < last:
        what = "every well has zero or nothing, so they count as not yet reported"
        notes.add(
            f"Left out the months after {monthly.months[stop]}: "
            f"{what if stop < reported[-1] else 'no well reports a target there'}."
        )
    return int(stop)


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
