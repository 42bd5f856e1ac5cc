"""Functions that return Functional Keras models, in a folder per task, and their registry.

A task's folder lists its models in `SPECS` and its functions in `__all__`.
"""

from importlib import import_module
from typing import Any

from kerasforecast.errors import InputError
from kerasforecast.models.spec import ModelSpec

_TASKS = ("sensors", "wells", "influence")


def registry(task: str) -> dict[str, ModelSpec]:
    return {spec.name: spec for spec in import_module(f"{__name__}.{task}").SPECS}


def find(task: str, name: str) -> ModelSpec:
    specs = registry(task)
    if name not in specs:
        raise InputError(f"There is no {task} model {name!r}. Choose from: {', '.join(specs)}.")
    return specs[name]


def __getattr__(name: str) -> Any:
    # One task at a time, so that sensor users do not wait for Spektral.
    if name not in _TASKS and not name.startswith("_"):
        for task in _TASKS:
            module = import_module(f"{__name__}.{task}")
            if name in module.__all__:
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
