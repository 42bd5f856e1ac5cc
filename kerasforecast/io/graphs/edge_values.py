"""Which of the numbers on the edges are weights, which are chances, and which go unused."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.options import GraphOptions

_CHANCES = ("probability", "prob", "chance")


@dataclass
class EdgeValues:
    """The numeric columns of a file's edges. Each is read when asked for, so an unused one harms nothing."""

    columns: dict[str, Callable[[], np.ndarray]] = field(default_factory=dict)  # NaN where there is no number
    place: Callable[[int], str] = lambda edge: f"edge {edge + 1}"
    aliases: dict[str, str] = field(default_factory=dict)  # other names for columns, such as their numbers

    def find(self, *names: str) -> str | None:
        known = self.aliases | {key(column): column for column in self.columns}
        return next((known[key(name)] for name in names if key(name) in known), None)


def from_attributes(attributes: Mapping[str, Sequence[Any]]) -> EdgeValues:
    """From a value or None for each edge."""
    firsts = {name: next((v for v in values if v is not None), None) for name, values in attributes.items()}
    numeric = [name for name, first in firsts.items() if is_numeric(name, first)]
    return EdgeValues({name: partial(as_floats, attributes[name]) for name in numeric})


def is_numeric(name: str, first: Any) -> bool:
    """By a column's name, or by its first value."""
    return key(name) in ("weight", *_CHANCES) or not np.isnan(as_floats([first])[0])


def as_floats(values: Sequence[Any]) -> np.ndarray:
    """Numbers may come as text. Anything else is NaN."""
    with suppress(ValueError, TypeError):
        return np.fromiter(values, float, len(values))
    plain = [value if isinstance(value, Real | str) else None for value in values]
    return pd.to_numeric(pd.Series(plain, dtype=object), errors="coerce").to_numpy(float)


def choose_values(
    values: EdgeValues, options: GraphOptions, weighted: bool | None, where: str, notes: Notes
) -> tuple[np.ndarray | None, np.ndarray | None]:
    """Each edge's weight and its chance. `weighted` is as in `read_graph`."""
    read = cache(lambda name: values.columns[name]())

    def choose(flag: str, given: Any, *usual: str) -> str | None:
        if given is None or given == "none":
            return None if given else values.find(*usual)
        if name := values.find(str(given)):
            return name
        raise _missing(values, flag, str(given), where)

    def filled(flag: str, name: str, low: float = -np.inf, high: float = np.inf) -> np.ndarray:
        numbers = read(name)
        if (bad := ~(np.isfinite(numbers) & (numbers >= low) & (numbers <= high))).any():
            found, span = numbers[bad.argmax()], f" from {low} to {high}" if np.isfinite(low) else ""
            raise InputError(
                f"The {flag} in {name!r} on {values.place(int(bad.argmax()))} of {where} must be a number"
                f"{span}{'' if np.isnan(found) else f', not {found:g}'}. Correct it, or give --{flag} none."
            )
        return numbers

    def at_a_glance(name: str) -> np.ndarray:
        try:
            return read(name)
        except InputError:
            return np.array([np.nan])

    chance = choose("probability", options.probability, *_CHANCES)
    usual = values.find("weight") if options.weight != "none" else None
    if usual and not (weighted or chance or options.weight or options.probability):
        numbers = at_a_glance(usual)
        if ((numbers >= 0) & (numbers <= 1)).all() and (numbers % 1).any():
            raise InputError(
                f"Every number in {usual!r} of {where} lies between 0 and 1. If each is its edge's chance of "
                f"passing something on, give --probability {usual!r}. If not, give --probability none."
            )

    weight = None if weighted is False else choose("weight", options.weight, "weight")
    others = [name for name in values.columns if name != chance]
    if weighted and not (weight or options.weight) and values.columns:
        raise _missing(values, "weight", "weight", where)
    if weight and not (weighted or options.weight or np.isfinite(at_a_glance(weight)).all()):
        weight = None
    if weight and options.weight is None and key(weight) != "weight":
        notes.add(f"Read weights from column {weight!r}. --weight changes that.", routine=not weighted)
    if chance and options.probability is None:
        notes.add(f"Read each edge's chance from {chance!r}. --probability changes that.", routine=True)
    if usual and usual != chance:
        others = [] if (at_a_glance(usual) == 1).all() else [usual]
    if others and not weight and options.weight != "none":
        notes.add(f"The edges' numbers in {quoted(others)} are not used.", routine=True)
    return (
        filled("weight", weight) if weight else None,
        filled("probability", chance, 0, 1) if chance else None,
    )


def _missing(values: EdgeValues, flag: str, name: str, where: str) -> InputError:
    choices = (
        f"Choose from {quoted(list(values.columns), 20)} with --{flag}, or do" if values.columns else "Do"
    )
    return InputError(f"The edges of {where} have no numeric {name!r}. {choices} without, by --{flag} none.")
