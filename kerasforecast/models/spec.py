"""What the registry knows of a model."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Range:
    """An interval to search. A tuple in its place lists choices."""

    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class ModelSpec:
    name: str
    build: Callable[..., Any]  # returns a Functional keras.Model, and takes `settings` as keywords
    settings: Mapping[str, Any]
    space: Mapping[str, Range | tuple[Any, ...]]
    # By recipe: settings, the model's own or its task's, that take another value there.
    recipes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    takes_stages: bool = False  # a sensor model whose steps can be the stages of a plant
