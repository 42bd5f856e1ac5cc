"""Which months train, validate and test."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from kerasforecast.errors import InputError
from kerasforecast.training.splits import held_out
from kerasforecast.wells.data import Field

YEAR = 12


@dataclass(frozen=True)
class Split:
    """Months before `validation` train, those from `test` on test, and those between validate."""

    validation: int
    test: int
    horizon: int | None = None  # the network's, if the history is too short for the one asked for


def split_months(field: Field, recipe: str, test_size: float | None) -> Split:
    """A horizon of years that the history cannot hold is shortened, as declines carry a forecast on."""
    if field.horizon > YEAR:
        for horizon in (field.horizon, YEAR, 3):
            with suppress(InputError):
                return replace(_split(replace(field, horizon=horizon), recipe, test_size), horizon=horizon)
    return _split(field, recipe, test_size)


def _split(field: Field, recipe: str, test_size: float | None) -> Split:
    months, horizon = len(field.months), field.horizon
    if recipe == "paper":  # 21, 3 and 3 of its 27 months
        usual, share = round(months / 9), 1 / 8
    else:
        usual, share = min(24, months // 4), 1 / 6
    tested = held_out(test_size, months, max(usual, horizon) if months > max(usual, horizon) else 0)
    if 0 < tested < horizon:
        raise InputError(
            f"A test period of {tested} months holds no whole forecast of {horizon}. "
            f"Give --test-size {horizon} or more, or 0."
        )
    test = months - tested
    validation = test - max(1, round(test * share))
    if validation < horizon + 2:
        raise InputError(
            f"Of {months} months, {tested} test and {test - validation} validate. That leaves "
            f"{max(validation, 0)} to train on, and a horizon of {horizon} needs {horizon + 2}. Give a "
            f"longer history{', a smaller --test-size' * bool(tested)} or a shorter --horizon. `predict "
            "--months` goes past the horizon."
        )
    for name in field.columns.targets:
        for first, stop, part in ((0, validation - 1, "training"), (validation, test, "validation")):
            values = field.column(name)[:, first:stop]
            if not (values > 0 if part == "training" else ~np.isnan(values)).any():
                raise InputError(
                    f"No well reports any {name!r} in the {part} months, {field.months[first]} to "
                    f"{field.months[max(stop - 1, 0)]}. Leave out the months before production began, or "
                    "change --test-size."
                )
    return Split(validation, test)
