"""What the registry knows of a model."""

import hashlib
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from kerasforecast.errors import InputError


@dataclass(frozen=True)
class Range:
    """An interval to search. A tuple in its place lists choices.

    Args:
        low: the least value.
        high: the greatest value.
        log: draw evenly on a logarithmic scale.

    Example:
        >>> space = {"learning_rate": Range(1e-4, 1e-2, log=True), "units": (16, 32)}
    """

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class ModelSpec:
    """A network, as `model=` of an estimator takes it. docs/own-network.md has each task's contract.

    Args:
        name: what reports and tables call it.
        build: returns a Functional `keras.Model`. It takes the task's shapes, and `settings` as keywords.
        settings: its hyperparameters, with their usual values.
        space: by setting, the `Range` or the choices that a search tries.
        recipes: by recipe, the settings that take another value there, its own or its task's.
        takes_stages: whether it is a sensor model whose steps can be the stages of a plant.

    Example:
        >>> from kerasforecast.models import gru
        >>> ModelSpec("small-gru", gru, settings={"units": 8}, space={"units": (4, 8, 16)}).name
        'small-gru'
    """

    name: str
    build: Callable[..., Any]
    settings: Mapping[str, Any] = field(default_factory=dict)
    space: Mapping[str, Range | tuple[Any, ...]] = field(default_factory=dict)
    recipes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    takes_stages: bool = False

    def __post_init__(self) -> None:
        # It becomes a part of file names.
        if not re.fullmatch(r"\w[\w .-]*", self.name):
            raise InputError(f"A model's name is made of letters, digits and dashes, not {self.name!r}.")
        for name in self.space.keys() - self.settings.keys():
            raise InputError(f"The space of {self.name} has {name!r}, which is not among its settings.")

    def source(self) -> str:
        """Changes with the code of `build`, so that a search does not reuse another network's trials."""
        return hashlib.sha256(_described(self.build, set()).encode()).hexdigest()[:16]


def _described(thing: Any, seen: set[int]) -> str:
    """A function's code, with that of the helpers beside it and the values that it refers to."""
    if isinstance(thing, partial):
        return repr([_described(each, seen) for each in (thing.func, *thing.args, *thing.keywords.items())])
    if id(thing) in seen or not (inspect.isfunction(thing) or inspect.isclass(thing)):
        return re.sub(r" at 0x\w+", "", repr(thing))
    seen.add(id(thing))
    try:
        text = inspect.getsource(thing)
    except OSError, TypeError:  # typed at a prompt
        code = getattr(thing, "__code__", None)
        text = _described((code.co_code, code.co_consts, code.co_names) if code else thing.__name__, seen)
    if inspect.isfunction(thing):
        used = inspect.getclosurevars(thing)
        for value in (thing.__defaults__, *used.nonlocals.values(), *used.globals.values()):
            home = str(getattr(value, "__module__", "")).partition(".")[0]
            if not inspect.ismodule(value) and home not in ("keras", "tensorflow", "kerasforecast"):
                text += _described(value, seen)
    return text
