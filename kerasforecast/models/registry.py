"""Each task's models by name. A task's folder lists them in `SPECS`."""

from importlib import import_module

from kerasforecast.errors import InputError
from kerasforecast.models.spec import ModelSpec


def registry(task: str) -> dict[str, ModelSpec]:
    return {spec.name: spec for spec in import_module(f"{__package__}.{task}").SPECS}


def find(task: str, name: str | ModelSpec) -> ModelSpec:
    """The registered model of that name. The user's own spec stands for itself."""
    if isinstance(name, ModelSpec):
        return name
    if not isinstance(name, str):
        raise InputError("--model takes a name, or a ModelSpec around the function that builds your network.")
    specs = registry(task)
    if name not in specs:
        raise InputError(f"There is no {task} model {name!r}. Choose from: {', '.join(specs)}.")
    return specs[name]
