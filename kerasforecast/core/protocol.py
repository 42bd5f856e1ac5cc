"""How a task meets the estimators, search, serving and reports.

data    = task.read(file, options)       no TensorFlow yet, so mistakes are reported at once
job     = task.job(data, plan)           split, scale, build
history = job.fit(control)
trained = job.finish()                   calibrate, and wrap in the user's units
job.evaluate(trained)                    the first look at test data
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from kerasforecast.core.notes import Notes

if TYPE_CHECKING:
    import keras
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

Settings = dict[str, Any]
History = dict[str, list[float]]
Arrays = dict[str, "np.ndarray"]


@dataclass(frozen=True)
class TrainingConfig:
    """What to train. `settings` is complete: the recipe's values with the user's on top."""

    model: str
    recipe: str
    settings: Settings
    seed: int
    test_size: float | None  # a fraction or a count; None is the task's usual share


@dataclass(frozen=True)
class FitOptions:
    """How a fit is watched. None of it changes what is learned, unless a callback does."""

    callbacks: Sequence[keras.callbacks.Callback] = ()
    checkpoint: Path | None = None  # a file to resume from, and to keep up to date
    progress: bool = False


@dataclass(frozen=True)
class Section:
    """A part of a report. All text is plain, and is escaped when it is rendered."""

    title: str
    text: str = ""
    figure: Figure | None = None
    table: pd.DataFrame | None = None


@dataclass(frozen=True)
class Evaluation:
    """How a model did on data that it was not trained on."""

    predictions: pd.DataFrame  # the prediction table with an `actual` column; empty if nothing was held out
    scores: dict[str, dict[str, float]]  # metrics by row: the model's name first, then each baseline
    verdict: list[str]  # a few sentences, for the terminal and the top of the report
    details: dict[str, Any] = field(default_factory=dict)  # further JSON for metrics.json
    sections: Callable[[], list[Section]] = list  # drawn only when a report is written


@dataclass(frozen=True)
class TensorDoc:
    """What a client must know of one input or output, beyond its shape and type."""

    meaning: str
    columns: Sequence[str] = ()  # the last axis, in order
    ids: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by column, the only values accepted
    axes: Sequence[str] = ()  # those after the batch; axes of one name are equally long in a request


class Data(Protocol):
    """A user's file, read and checked."""

    @property
    def notes(self) -> Notes:
        """What was filled, dropped, sorted or looks wrong."""

    def summary(self) -> dict[str, Any]:
        """What was read, as JSON."""

    def fingerprint(self) -> str:
        """Changes whenever the content does."""


class Predictor(Protocol):
    """A trained model. `keras_model` and `state` are all that a run folder keeps of it."""

    # Functional, in the user's units, with named dict inputs and outputs that all lead with a batch axis.
    keras_model: keras.Model
    state: dict[str, Any]  # JSON

    def read(self, source: Any, options: Any) -> Any:
        """Read new data the way that the training data was read."""

    def predict(self, data: Any, future: Any = None) -> pd.DataFrame:
        """The prediction table. Doubts about the data are raised as DataWarning."""

    def backtest(self, data: Any) -> Evaluation: ...

    def request(self, data: Any, future: Any = None) -> Arrays:
        """The inputs that `predict` gives to `keras_model`."""

    def reply(self, request: Arrays) -> Arrays:
        """The outputs of `keras_model`, computed as `predict` computes them."""

    def ports(self) -> dict[str, TensorDoc]:
        """Every input and output, by name."""


class Job(Protocol):
    """One model, built for one split of the data."""

    trainer: keras.Model  # compiled; shares its weights with the model that `finish` returns

    def fit(self, control: FitOptions) -> History: ...

    def finish(self) -> Predictor: ...

    def validation_error(self) -> float:
        """Lower is better, and comparable between models and settings. It needs only `fit`."""

    def evaluate(self, trained: Any) -> Evaluation: ...

    def refit(self, trained: Any, epochs: int, control: FitOptions) -> Predictor:
        """Train anew on all the data for `epochs`, keeping the calibration of `trained`."""

    def example(self, trained: Any) -> Arrays:
        """A small, valid request, to verify and warm up exports with."""


@dataclass(frozen=True)
class Task:
    """A task's entry points. The module that defines one must import without TensorFlow."""

    name: str
    options: type[Any]  # a dataclass of `io.options.option` fields
    default_model: str
    recipes: Mapping[str, Settings]  # by recipe: the settings that all of the task's models share
    spaces: Mapping[str, Mapping[str, Any]]  # by recipe: what a search may vary among those
    read: Callable[[Any, Any], Data]  # (source, options)
    job: Callable[[Any, TrainingConfig], Job]  # (data, plan)
    restore: Callable[[Path, dict[str, Any]], Predictor]  # (the saved Keras model, state)
    # (data, recipe, test size). Refuses data that cannot be trained on, before TensorFlow is imported.
    check: Callable[[Any, str, float | None], object] = lambda *_: None
