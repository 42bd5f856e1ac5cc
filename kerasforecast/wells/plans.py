"""Read a plan for the coming months, and say where it leaves what the model has seen."""

import difflib
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.errors import DataWarning, InputError
from kerasforecast.io.wording import quoted, unusual
from kerasforecast.wells.field import Field
from kerasforecast.wells.layout import check_located
from kerasforecast.wells.reading import open_rows
from kerasforecast.wells.requests import last_time


def warn(text: str) -> None:
    warnings.warn(text, DataWarning, stacklevel=2)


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
    check_located(field.layout, monthly.wells, monthly.first_rows, rows.table)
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

    for note in unusual(rows.table.notes + rows.notes):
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


def injection_ranges(field: Field) -> dict[str, list[float]]:
    """Each injector's lowest and highest daily rate since it began."""
    rates = field.column(field.columns.injection) / field.days
    return {
        well: [float(np.nanmin(rate[np.argmax(rate > 0) :])), float(np.nanmax(rate))]
        for well, rate in zip(field.wells, rates, strict=True)
        if (rate > 0).any()
    }


def point_out_extremes(field: Field, plan: np.ndarray, ranges: dict[str, list[float]]) -> None:
    columns = field.columns
    if columns.injection not in columns.known:
        return
    days = field.stamps(len(field.months) + np.arange(field.horizon)).days_in_month.to_numpy()
    rates = plan[..., columns.known.index(columns.injection)] / days
    low, high = np.array([ranges.get(well, [0.0, 0.0]) for well in field.wells]).T[..., None]
    # The margin lets a plan repeat a monthly volume in a shorter or longer month.
    outside = np.flatnonzero(((rates > 1.11 * high) | (rates < 0.9 * low)).any(axis=1))
    if len(outside):
        first = outside[0]
        warn(
            f"The planned injection of {quoted([field.wells[well] for well in outside])} is outside what "
            f"was seen in training, so the forecast extrapolates. {field.wells[first]!r} is planned at "
            f"{np.nanmin(rates[first]):.4g} to {np.nanmax(rates[first]):.4g} a day, and was seen at "
            f"{low[first, 0]:.4g} to {high[first, 0]:.4g}."
        )


def point_out_restarts(field: Field, plan: np.ndarray, lookback: int) -> None:
    columns = field.columns
    if columns.days_on not in columns.known:
        return
    running = plan[..., columns.known.index(columns.days_on)] > 0
    if columns.injection in columns.known:
        running &= ~(plan[..., columns.known.index(columns.injection)] > 0)
    produced = last_time(field.producing)[:, -1]
    forgotten = (produced > last_time(field.injecting)[:, -1]) & (produced < len(field.months) - lookback)
    if wells := [field.wells[well] for well in np.flatnonzero(forgotten & running.any(axis=1))]:
        warn(
            f"Wells that restart after {lookback} months or more are forecast not from their own past, but "
            f"from the field's typical well: {quoted(wells)}."
        )


def _with_new_wells(field: Field, planned: list[str], places: list[str]) -> Field:
    old = set(field.wells)
    located = {*field.layout.positions, *(well for row in field.layout.connections or [] for well in row[:2])}
    new = [well for well in planned if well not in old]
    for well in new:
        if well not in located and well not in field.layout.static:
            near = difflib.get_close_matches(well, field.wells, 1)
            raise InputError(
                f"The plan's well {well!r} ({places[planned.index(well)]}) has no history. "
                + (f"Did you mean {near[0]!r}? " if near else "")
                + "If it is new, list it in --wells or --connections."
            )
    blank = np.full((len(new), *field.values.shape[1:]), np.nan, "float32")
    return replace(field, wells=field.wells + new, values=np.concatenate([field.values, blank]))
