"""Read a plan for the coming months."""

from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import did_you_mean, quoted
from kerasforecast.errors import InputError, warn
from kerasforecast.wells.data import Field
from kerasforecast.wells.reading.locations import check_located
from kerasforecast.wells.reading.read import open_rows


def read_plan(source: Any, field: Field) -> tuple[Field, np.ndarray | None]:
    """The field with any wells that only the plan names, and the plan as [wells, horizon, known]."""
    columns = field.columns
    if not columns.known:
        if source is not None:
            raise InputError("This model takes no plan. Train one with --known, such as --known injection.")
        return field, None
    if source is None:
        warn(
            f"No plan was given with --future, so {quoted(columns.known)} carry on as in {field.months[-1]}."
        )
        return field, np.full((len(field.wells), field.horizon, len(columns.known)), np.nan, "float32")

    rows = open_rows(source, field.plan_format, columns)
    rows.check_strays()
    monthly = rows.by_month(columns.known, columns)
    check_located(field.locations, monthly.wells, monthly.first_rows, rows.table)
    steps = monthly.months.get_indexer([field.months[-1] + step for step in range(1, field.horizon + 1)])
    covered = (steps >= 0) & ~np.isnan(monthly.values[:, steps]).all(axis=(0, 2))
    if monthly.unfinished is not None:
        covered &= steps < monthly.months.get_loc(monthly.unfinished.to_period("M"))
    if not covered.all():
        raise InputError(
            f"The plan does not cover {field.months[-1] + 1 + int(np.argmin(covered))}. The history ends in "
            f"{field.months[-1]}, so the plan must run from {field.months[-1] + 1} to "
            f"{field.months[-1] + field.horizon}."
        )
    field = _with_new_wells(field, monthly.wells, [rows.table.place(row) for row in monthly.first_rows])
    place = {well: index for index, well in enumerate(field.wells)}
    plan = np.full((len(field.wells), field.horizon, len(columns.known)), np.nan, "float32")
    plan[[place[well] for well in monthly.wells]] = monthly.values[:, steps]
    if columns.injection in columns.known and columns.days_on in columns.known:
        injection, days_on = (
            plan[..., columns.known.index(name)] for name in (columns.injection, columns.days_on)
        )
        injection[np.isnan(injection) & (days_on == 0)] = 0

    for note in Notes(rows.table.notes, rows.notes).unusual:
        warn(f"In the plan: {note}")
    for name in (columns.injection, columns.days_on):
        if name and name not in columns.known and rows.table.has(name):
            warn(f"The plan's {name!r} is not used, because the model was trained without --known {name}.")
    for index, name in enumerate(columns.known):
        blank = np.isnan(plan[..., index]).any(axis=1) & (np.abs(field.column(name)[:, -1]) > 0)
        if wells := [well for well, gap in zip(field.wells, blank, strict=True) if gap]:
            warn(
                f"Where the plan has no {name!r} for {quoted(wells)}, it carries on as in {field.months[-1]}."
            )
    return field, plan


def _with_new_wells(field: Field, planned: list[str], places: list[str]) -> Field:
    old = set(field.wells)
    located = {
        *field.locations.positions,
        *(well for row in field.locations.connections or [] for well in row[:2]),
    }
    new = [well for well in planned if well not in old]
    for well in new:
        if well not in located and well not in field.locations.static:
            raise InputError(
                f"The plan's well {well!r} ({places[planned.index(well)]}) has no history."
                f"{did_you_mean(well, field.wells)} If it is new, list it in --wells or --connections."
            )
    blank = np.full((len(new), *field.values.shape[1:]), np.nan, "float32")
    return replace(field, wells=field.wells + new, values=np.concatenate([field.values, blank]))
