"""Read a plan for the coming months."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import did_you_mean, quoted
from kerasforecast.errors import InputError, warn
from kerasforecast.wells.data import STREAM_RATE, VOLUME, Field
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts.files import find_injected_water, open_files
from kerasforecast.wells.reading.layouts.rows import Column, Rows
from kerasforecast.wells.reading.locations import check_located
from kerasforecast.wells.reading.roles import find_sources
from kerasforecast.wells.reading.volumes.amounts import Amounts
from kerasforecast.wells.reading.volumes.cells import PLAN, Cells
from kerasforecast.wells.reading.volumes.kinds import kinds_said
from kerasforecast.wells.reading.volumes.monthly import Monthly, by_month
from kerasforecast.wells.reading.volumes.periods import Stamps

LEEWAY = 3  # how many times larger or smaller than of late a plan's injection may plausibly be


def read_plan(source: Any, field: Field, months: int | None = None) -> tuple[Field, np.ndarray | None]:
    """The field with any wells that only the plan names, and the plan as [wells, steps, known].

    The plan must cover the horizon, or `months` if they are fewer. Past the horizon it has as many
    of `months` as it covers without a break.
    """
    columns = field.columns
    if not columns.known:
        if source is not None:
            raise InputError("This model takes no plan. Train one with --known, such as --known injection.")
        return field, None
    if source is None:
        last = field.months[-1]
        warn(f"No plan was given with --future, so the forecast keeps {quoted(columns.known)} as in {last}.")
        return field, np.full((len(field.wells), field.horizon, len(columns.known)), np.nan, "float32")

    opened, monthly, notes = _read_months(source, field)
    check_located(field.locations, monthly.wells, monthly.place)
    wanted, needed = max(months or 0, field.horizon), min(months or field.horizon, field.horizon)
    steps = monthly.months.get_indexer(pd.period_range(field.months[-1] + 1, periods=wanted))
    covered = (steps >= 0) & ~np.isnan(monthly.values[:, steps]).all(axis=(0, 2))
    if monthly.unfinished is not None:
        covered &= steps < monthly.unfinished.to_period("M").ordinal - monthly.months[0].ordinal
    reach = int(np.argmin([*covered, False]))
    if reach < needed:
        raise InputError(
            f"The plan does not cover {field.months[-1] + 1 + reach}. The history ends in "
            f"{field.months[-1]}, so the plan must run from {field.months[-1] + 1} to "
            f"{field.months[-1] + needed}."
        )
    field = _with_new_wells(field, monthly)
    place = {well: index for index, well in enumerate(field.wells)}
    plan = np.full((len(field.wells), max(reach, field.horizon), len(columns.known)), np.nan, "float32")
    plan[[place[well] for well in monthly.wells], :reach] = monthly.values[:, steps[:reach]]
    plan = columns.with_implied_zeros(plan)

    for note in notes.unusual:
        warn(f"In the plan: {note}")
    for name in (columns.injection, columns.days_on):
        if name and name not in columns.known and any(rows.named(name) for rows in opened):
            warn(f"The plan's {name!r} is not used, because the model was trained without --known {name}.")
    for index, name in enumerate(columns.known):
        blank = np.isnan(plan[:, :reach, index]).any(axis=1) & (np.abs(field.column(name)[:, -1]) > 0)
        if wells := [well for well, gap in zip(field.wells, blank, strict=True) if gap]:
            warn(
                f"Where the plan has no {name!r} for {quoted(wells)}, it carries on as in {field.months[-1]}."
            )
    return field, plan


def _read_months(source: Any, field: Field) -> tuple[list[Rows], Monthly, Notes]:
    columns, notes = field.columns, Notes()
    options = WellOptions(wide=columns.injection if columns.injection in columns.known else columns.known[0])
    opened = open_files(source, field.plan_format, options, columns, plan=True)
    if columns.injection in columns.known:
        find_injected_water(opened, columns.injection, plan=True)
    names = list(columns.known)
    if (
        columns.days_on
        and columns.days_on not in names
        and columns.kind(columns.injection or "") == STREAM_RATE
    ):
        names.append(columns.days_on)
    found = find_sources(opened, names, columns)
    if columns.injection in columns.known and not any(columns.injection in sources for sources in found):
        opened[0].table.find(columns.injection)

    kinds = kinds_said(found, columns, options, PLAN)
    tables = []
    for rows, sources, said in zip(opened, found, kinds, strict=True):
        name = columns.injection or ""
        if name in sources and sources[name].heading.kind is None and columns.is_rate(name):
            said[name] = _kind_by_size(rows, sources[name], said[name], field)
        tables.append(Amounts(Cells(rows, sources, columns, options, PLAN), said))
    monthly = by_month(tables, names, columns, notes)
    monthly = replace(monthly, values=monthly.values[..., : len(columns.known)])
    return opened, monthly, Notes(*(rows.table.notes for rows in opened), notes)


def _kind_by_size(rows: Rows, column: Column, kind: str | None, field: Field) -> str | None:
    """After a history of rates, a plain 'injection' may be either. Rates are a thirtieth of volumes."""
    planned, past = rows.numbers(column), field.column(field.columns.injection)[:, -12:]
    if not (planned > 0).any() or not (past > 0).any() or Stamps(rows).usual <= 26:
        return kind
    share = planned[planned > 0].mean() / past[past > 0].mean()
    if kind is not None and share > 1 / LEEWAY:
        rows.table.note(f"Read {column.source!r} as monthly volumes, as its values are of that size.")
        return VOLUME
    if (kind is None) == (share < LEEWAY / 30):
        raise InputError(
            f"The plan's {column.source!r} could be daily rates or monthly volumes, by its size. "
            f"Call it '{column.source} rate' or '{column.source} volume'."
        )
    return kind


def _with_new_wells(field: Field, monthly: Monthly) -> Field:
    old, planned = set(field.wells), monthly.wells
    located = {
        *field.locations.positions,
        *(well for row in field.locations.connections or [] for well in row[:2]),
    }
    new = [well for well in planned if well not in old]
    for well in new:
        if well not in located and well not in field.locations.static:
            raise InputError(
                f"The plan's well {well!r} ({monthly.place(planned.index(well))}) has no history."
                f"{did_you_mean(well, field.wells)} If it is new, list it in --wells or --connections."
            )
    blank = np.full((len(new), *field.values.shape[1:]), np.nan, "float32")
    return replace(field, wells=field.wells + new, values=np.concatenate([field.values, blank]))
