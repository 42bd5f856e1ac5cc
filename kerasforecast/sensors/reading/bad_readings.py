"""Readings that are no readings: those the user declares, absurd ones, placeholders and frozen sensors."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import listed
from kerasforecast.core.wording import counted, quoted, some
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import placeholders, typed_number
from kerasforecast.io.tables.table import Table
from kerasforecast.limits import LARGEST_READING
from kerasforecast.sensors.data import Bounds
from kerasforecast.sensors.options import SensorOptions

FROZEN_STEPS = 20
_USUAL_PLACEHOLDER = re.compile(r"-99+(\.9+|\.25)?|9999+(\.9+)?|999\.9+|-?888+\.8+|-88\.8|-?3276[78]|65535")


def declared_ranges(table: Table, options: SensorOptions, numeric: list[str]) -> dict[str, Bounds]:
    given = options.valid.items() if isinstance(options.valid, Mapping) else listed(options.valid)
    ranges = {}
    for item in given:
        try:
            name, bounds = item.rsplit("=", 1) if isinstance(item, str) else item
            low, high = bounds.split(":") if isinstance(bounds, str) else bounds
            low = -np.inf if low is None or low == "" else typed_number(low)
            high = np.inf if high is None or high == "" else typed_number(high)
        except (ValueError, TypeError):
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


def remove_declared(
    name: str, values: np.ndarray, missing: list[float], valid: Bounds | None, notes: Notes
) -> int:
    """Blank them in place. Returns how many were among the `missing` values."""
    count = 0
    if missing:
        declared = np.isin(values, placeholders(missing))
        values[declared], count = np.nan, int(declared.sum())
    if valid:
        low, high = (
            side if bound is None else bound for bound, side in zip(valid, (-np.inf, np.inf), strict=True)
        )
        outside = (values < low) | (values > high)
        if outside.any():
            values[outside] = np.nan
            notes.add(
                f"{name!r}: took {counted(outside.sum(), 'value')} outside {low:g} to {high:g} as missing."
            )
    return count


def missing_note(count: int, missing: list[float]) -> str:
    return f"Took {counted(count, 'cell')} with {some([f'{value:g}' for value in missing])} as missing."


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
    extremes, suspects, constant, frozen = {}, set(), [], []
    for name, values in numbers.items():
        rows = np.flatnonzero(~np.isnan(values))
        filled = values[rows]
        if not len(filled):
            continue
        extremes[name] = {float(filled.min()), float(filled.max())}
        suspects |= {value for value in extremes[name] if _is_placeholder(value, filled)}
        if len(extremes[name]) == 1:
            constant += [name] * (len(filled) > 1)
        elif run := _frozen_run(filled, extremes[name]):
            frozen.append(f"{name!r} ({run[1]:,} readings from {times[rows[run[0]]]})")
    notes = []
    for value in sorted(suspects, key=lambda v: (-sum(v in ends for ends in extremes.values()), v))[:6]:
        names = [name for name in extremes if value in extremes[name]]
        count = sum(int((numbers[name] == value).sum()) for name in names)
        notes.append(
            f"{value:.10g} looks like a placeholder: {counted(count, 'cell')} of {quoted(names, 3)}. "
            f"If it means 'no reading', give --missing={value:.10g}"
        )
    if constant:
        notes.append(f"Constant throughout: {quoted(constant)}.")
    if frozen:
        notes.append(f"Possibly frozen, repeating one value: {some(frozen, 3)}.")
    return notes


def _is_placeholder(value: float, filled: np.ndarray) -> bool:
    others = filled[filled != value]
    looks_like_one = bool(_USUAL_PLACEHOLDER.fullmatch(f"{value:.7g}"))
    if value == 0 or not len(others):
        return looks_like_one
    low, high = others.min(), others.max()
    gap, spread = max(low - value, value - high), high - low
    if looks_like_one:
        return bool(gap > spread / 10)
    is_varied = len(np.unique(others[:: len(others) // 1000 + 1])) >= 10
    is_repeated = len(filled) - len(others) >= 3
    return bool(
        is_varied and (gap > 100 * spread or (is_repeated and (gap > spread or value == -1 and low >= 0)))
    )


def _frozen_run(filled: np.ndarray, extremes: set[float]) -> tuple[int, int] | None:
    """The start and length of the longest standstill of a lively sensor, other than at 0 or at a limit."""
    starts = np.flatnonzero(np.r_[True, filled[1:] != filled[:-1]])
    lengths = np.diff(np.r_[starts, len(filled)])
    if (lengths == 1).mean() < 0.8 or len(starts) < 10:
        return None
    lengths[np.isin(filled[starts], [0, *extremes])] = 0
    longest = lengths.argmax()
    return (int(starts[longest]), int(lengths[longest])) if lengths[longest] >= FROZEN_STEPS else None
