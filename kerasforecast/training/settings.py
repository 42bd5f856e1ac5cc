"""A model's settings: its task's recipe, the model's own, then the user's."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import click

from kerasforecast.core.protocol import Settings, Task, TrainingConfig
from kerasforecast.core.wording import did_you_mean
from kerasforecast.errors import InputError
from kerasforecast.models.registry import find
from kerasforecast.models.spec import ModelSpec

_MAY_BE_ZERO = (
    "dropout",
    "averaging",
    "weight_decay",
    "clip_norm",
    "teacher_forcing",
    "neighbours",
    "hidden",
    "epoch_steps",
    "window",
    "members",
)
_BELOW_ONE = ("dropout", "averaging")


def name_of(model: str | ModelSpec) -> str:
    return model if isinstance(model, str) else model.name


def default_settings(task: Task, model: str | ModelSpec, recipe: str) -> Settings:
    if recipe not in task.recipes:
        raise InputError(f"There is no recipe {recipe!r}. Choose from: {', '.join(task.recipes)}.")
    spec = find(task.name, model)
    return {**task.recipes[recipe], **spec.settings, **spec.recipes.get(recipe, {})}


def search_space(task: Task, model: str | ModelSpec, recipe: str) -> dict[str, Any]:
    return {**task.spaces[recipe], **find(task.name, model).space}


def make_config(
    task: Task,
    model: str | ModelSpec,
    recipe: str,
    overrides: Mapping[str, Any],
    seed: int = 0,
    test_size: float | None = None,
    optimizer: Any = None,
) -> TrainingConfig:
    settings = default_settings(task, model, recipe)
    for name, value in overrides.items():
        if name not in settings:
            hint = did_you_mean(name, settings) or f" It has: {', '.join(sorted(settings))}."
            raise InputError(f"{name_of(model)} has no setting {name!r}.{hint}")
        settings[name] = typed_like(settings[name], name, value)
    return TrainingConfig(
        name_of(model),
        recipe,
        settings,
        seed,
        test_size,
        optimizer,
        None if isinstance(model, str) else model,
    )


def typed_like(usual: Any, name: str, value: Any) -> Any:
    """`value`, which may be text from the command line, in the type of the setting's usual value."""
    if isinstance(usual, bool):
        try:
            return click.BOOL(str(value))
        except click.BadParameter:
            raise InputError(f"The setting {name} must be true or false, not {value!r}.") from None
    if not isinstance(usual, Real):
        return value
    whole = isinstance(usual, int)
    try:
        number = float(value)
    except TypeError, ValueError:
        number = math.nan
    if usual < 0 and math.isfinite(number):  # ours are never negative, so this is a setting of the user's own
        return int(number) if whole else number
    zero = usual == 0 or name.endswith(_MAY_BE_ZERO) or not (whole or name == "learning_rate")
    ceiling = 1 if name.endswith(_BELOW_ONE) else math.inf
    if not (0 <= number < ceiling and (zero or number > 0) and (number.is_integer() or not whole)):
        kind = "a whole number" if whole else "a number"
        kind += (" of 0 or more" if zero else " above 0") + (", below 1" if ceiling == 1 else "")
        raise InputError(f"The setting {name} must be {kind}, not {value!r}.")
    return int(number) if whole else number
