"""Readings that are no readings: those the user declares, absurd ones, placeholders and frozen sensors."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kerasforecast.core.options import listed
from kerasforecast.core.wording import counted, quoted, some
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import typed_number
from kerasforecast.io.tables.bad_cells import blank_declared, blank_placeholders, declared_for
from kerasforecast.io.tables.table import Table
from kerasforecast.limits import LARGEST_READING
from kerasforecast.sensors.data import Bounds, SensorColumns, Values
from kerasforecast.sensors.options import SensorOptions

FROZEN_STEPS = 20


def declared_ranges(table: Table, options: SensorOptions, numeric: list[str]) -> dict[str, Bounds]:
    given = options.valid.items() if isinstance(options.valid, Mapping) else listed(options.valid)
    ranges = {}
    for item in given:
        try:
            name, bounds = item.rsplit("=", 1) if isinstance(item, str) else item
            low, high = bounds.split(":") if isinstance(bounds, str) else bounds
            low = -np.inf if low is None or low == "" else typed_number(low)
            high = np.inf if high is None or high == "" else typed_number(high)
        except ValueError, TypeError:
            raise InputError(
                f"--valid takes COL=LOW:HIGH, such as flow=0:500 or flow=0:, not {item!r}."
            ) from None
        if not low <= high:
            raise InputError(f"--valid {name}={low:g}:{high:g} leaves nothing. Put the lower bound first.")
        name = table.find(name)
        if name in numeric:
            ranges[name] = [bound if np.isfinite(bound) else None for bound in (low, high)]
        else:
            table.note(f"--valid has no effect on {name!r}, which is not among the numeric inputs.")
    return ranges


def blank_bad_readings(
    table: Table, values: Values, columns: SensorColumns, options: SensorOptions, series: np.ndarray
) -> None:
    """Blank them in `values`, and record there what a saved model needs to do the same."""
    numbers = {name: column for name, column in values.columns.items() if name not in values.labels}
    declared = {
        name: [*declared_for(name, options.missing)[0], *(columns.placeholders or {}).get(name, [])]
        for name in numbers
    }
    blank_declared(table, numbers, {name: [*columns.missing, *declared[name]] for name in numbers})
    watched = {}
    for name, column in numbers.items():
        low, high = columns.valid.get(name) or (None, None)
        _blank_outside(table, name, column, -np.inf if low is None else low, np.inf if high is None else high)
        if low is None or high is None:  # otherwise the user has said what is real
            watched[name] = column
            if limit := absurd_limit(column):
                table.note(str(absurd_note(name, column)))
                column[np.abs(column) > limit] = np.nan
                values.valid[name] = [-limit if low is None else low, limit if high is None else high]
        for code in (code for code in declared_for(name, options.keep)[0] if code in columns.codes(name)):
            raise InputError(
                f"This model takes {code:.10g} in {name!r} for a placeholder. To keep it, train with --keep."
            )
    # A run from before placeholders were looked for has learned from them as readings.
    if columns.spans is not None:
        found = blank_placeholders(table, watched, keep=options.keep, groups=series, spans=columns.spans)
        for name in numbers:
            if own := sorted({*declared[name], *found.get(name, [])} - set(columns.missing)):
                values.placeholders[name] = own
    for name, column in watched.items():
        if not np.isnan(column).all():
            values.spans[name] = [float(np.nanmin(column)), float(np.nanmax(column))]


def _blank_outside(table: Table, name: str, values: np.ndarray, low: float, high: float) -> None:
    outside = (values < low) | (values > high)
    if outside.any():
        values[outside] = np.nan
        table.note(
            f"{name!r}: took {counted(outside.sum(), 'value')} outside {low:g} to {high:g} as missing."
        )


def absurd_limit(values: np.ndarray) -> float | None:
    """The size past which this column's values are corrupt, if any are.

    They are so if they reach a billion and lie a million times beyond all the others.
    """
    sizes = np.abs(values)
    if not (sizes >= 1e9).any():
        return None
    sizes = np.sort(sizes[sizes > 0])
    leaps = np.flatnonzero((sizes[1:] / 1e6 > sizes[:-1]) & (sizes[1:] >= 1e9) & (sizes[:-1] >= 1e-3))
    leaps = leaps[leaps + 1 >= len(sizes) / 10]
    if len(leaps):
        return min(float(10 ** np.ceil(np.log10(sizes[leaps[0]]) + 3)), LARGEST_READING)
    return LARGEST_READING if sizes[-1] > LARGEST_READING else None


def credible(declared: Bounds | None, seen: list[float] | None) -> list[float]:
    """A saved model's bounds: those declared, or else `absurd_limit`'s rule on what training saw."""
    size = max(map(abs, seen or [0]))
    limit = min(max(1e9, 1e6 * size), LARGEST_READING) if size >= 1e-3 else LARGEST_READING
    low, high = declared or (None, None)
    return [-limit if low is None else low, limit if high is None else high]


def absurd_note(name: str, values: np.ndarray) -> str | None:
    limit = absurd_limit(values)
    if limit is None:
        return None
    absurd = values[np.abs(values) > limit]
    return (
        f"{name!r} has {counted(len(absurd), 'absurd value')}, up to {absurd[np.abs(absurd).argmax()]:.0e}, "
        f"which count as missing; --valid '{name}=LOW:HIGH' sets the range yourself."
    )


def suspect_columns(numbers: dict[str, np.ndarray], times: pd.Index) -> list[str]:
    """Notes on columns that look wrong but could be right, and so are left as they are."""
    far, constant, frozen = [], [], []
    for name, values in numbers.items():
        rows = np.flatnonzero(~np.isnan(values))
        filled = values[rows]
        if not len(filled):
            continue
        extremes = {float(filled.min()), float(filled.max())}
        if len(extremes) == 1:
            constant += [name] * (len(filled) > 1)
            continue
        far += [f"{value:.10g} in {name!r}" for value in sorted(extremes) if _stands_apart(value, filled)]
        if run := _frozen_run(filled, extremes):
            frozen.append(f"{name!r} ({run[1]:,} readings from {times[rows[run[0]]]})")
    notes = []
    if far:
        notes.append(f"Far from the rest of the column, but kept: {some(far, 3)}. --missing removes a value.")
    if constant:
        notes.append(f"Constant throughout: {quoted(constant)}.")
    if frozen:
        notes.append(f"Possibly frozen, repeating one value: {some(frozen, 3)}.")
    return notes


def _stands_apart(value: float, filled: np.ndarray) -> bool:
    others = filled[filled != value]
    gap, spread = max(others.min() - value, value - others.max()), np.ptp(others)
    is_varied = len(np.unique(others[:: len(others) // 1000 + 1])) >= 10
    return bool(value and is_varied and gap > spread * (1 if len(filled) - len(others) >= 3 else 100))


def _frozen_run(filled: np.ndarray, extremes: set[float]) -> tuple[int, int] | None:
    """The start and length of the longest standstill of a lively sensor, other than at 0 or at a limit."""
    starts = np.flatnonzero(np.r_[True, filled[1:] != filled[:-1]])
    lengths = np.diff(np.r_[starts, len(filled)])
    if (lengths == 1).mean() < 0.8 or len(starts) < 10:
        return None
    lengths[np.isin(filled[starts], [0, *extremes])] = 0
    longest = lengths.argmax()
    return (int(starts[longest]), int(lengths[longest])) if lengths[longest] >= FROZEN_STEPS else None
