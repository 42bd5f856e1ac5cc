"""A model's settings: its task's recipe, the model's own, then the user's."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

from kerasforecast import models
from kerasforecast.core.protocol import Settings, Task, TrainingConfig
from kerasforecast.core.wording import did_you_mean
from kerasforecast.errors import InputError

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
)
_BELOW_ONE = ("dropout", "averaging")
_WORDS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def default_settings(task: Task, model: str, recipe: str) -> Settings:
    if recipe not in task.recipes:
        raise InputError(f"There is no recipe {recipe!r}. Choose from: {', '.join(task.recipes)}.")
    spec = models.find(task.name, model)
    return {**task.recipes[recipe], **spec.settings, **spec.recipes.get(recipe, {})}


def search_space(task: Task, model: str, recipe: str) -> dict[str, Any]:
    return {**task.spaces[recipe], **models.find(task.name, model).space}


def make_config(
    task: Task,
    model: str,
    recipe: str,
    overrides: Mapping[str, Any],
    seed: int = 0,
    test_size: float | None = None,
) -> TrainingConfig:
    settings = default_settings(task, model, recipe)
    for name, value in overrides.items():
        if name not in settings:
            hint = did_you_mean(name, settings) or f" It has: {', '.join(sorted(settings))}."
            raise InputError(f"{model} has no setting {name!r}.{hint}")
        settings[name] = typed_like(settings[name], name, value)
    return TrainingConfig(model, recipe, settings, seed, test_size)


def typed_like(usual: Any, name: str, value: Any) -> Any:
    """`value`, which may be text from the command line, in the type of the setting's usual value."""
    if isinstance(usual, bool):
        if str(value).lower() not in _WORDS:
            raise InputError(f"The setting {name} must be true or false, not {value!r}.")
        return _WORDS[str(value).lower()]
    if not isinstance(usual, Real):
        return value
    whole = isinstance(usual, int)
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    zero = usual == 0 or name.endswith(_MAY_BE_ZERO) or not (whole or name == "learning_rate")
    ceiling = 1 if name.endswith(_BELOW_ONE) else math.inf
    if not (0 <= number < ceiling and (zero or number > 0) and (number.is_integer() or not whole)):
        kind = "a whole number" if whole else "a number"
        kind += (" of 0 or more" if zero else " above 0") + (", below 1" if ceiling == 1 else "")
        raise InputError(f"The setting {name} must be {kind}, not {value!r}.")
    return int(number) if whole else number
