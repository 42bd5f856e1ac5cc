"""How a task meets the estimators, search, serving and reports.

data    = task.read(file, options)       no TensorFlow yet, so mistakes are reported at once
job     = task.job(data, plan)           split, scale, build
history = job.fit(options)
trained = job.finish()                   calibrate, and wrap in the user's units: a model and its predictor
job.evaluate(trained)                    the first look at test data
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from kerasforecast.core.findings import Finding
from kerasforecast.core.notes import Notes

if TYPE_CHECKING:
    import keras
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

Settings = dict[str, Any]
History = dict[str, list[float]]
Arrays = dict[str, "np.ndarray"]
Runtime = Callable[[Arrays], Arrays]  # runs a saved model: its inputs to its outputs, by name


@dataclass(frozen=True)
class TrainingConfig:
    """What to train. `settings` is complete: the recipe's values with the user's on top."""

    model: str
    recipe: str
    settings: Settings
    seed: int
    test_size: float | None  # a fraction or a count; None is the task's usual share
    optimizer: Any = None  # the name or the config of a Keras optimiser; None is Adam
    spec: Any = None  # the user's own ModelSpec; None for a registered model

    def to_json(self) -> dict[str, Any]:
        """What is stored and hashed. Whatever is None was not there in the first release."""
        own = {"optimizer": self.optimizer, "spec": self.spec and self.spec.source()}
        usual = {each.name: getattr(self, each.name) for each in fields(self) if each.name not in own}
        return usual | {name: value for name, value in own.items() if value is not None}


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
    findings: Sequence[Finding] = ()  # doubts about the data that was scored
    unfit: Sequence[str] = ()  # of a backtest: each reason why the model is no longer fit for use
    # Further tables for the run folder, by file name. Each is made only when a run is saved.
    files: Mapping[str, Callable[[], pd.DataFrame]] = field(default_factory=dict)


@dataclass(frozen=True)
class Prediction:
    table: pd.DataFrame
    findings: Sequence[Finding] = ()


@dataclass(frozen=True)
class TensorDoc:
    """What a client must know of one input or output, beyond its shape and type."""

    meaning: str
    columns: Sequence[str] = ()  # the last axis, in order
    ids: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by column, the only values accepted
    axes: Sequence[str] = ()  # those after the batch; axes of one name are equally long in a request
    # Phrases of `meaning` that a client relies on, such as the time step. The rest may be reworded freely.
    facts: Sequence[str] = ()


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
    """From new data to a table, through a runtime. It knows nothing of Keras or of scoring."""

    schema: Any  # the task's dataclass of all that prediction needs beside the model

    def read(self, source: Any, options: Any) -> Any:
        """Read new data the way that the training data was read."""

    def predict(self, data: Any, options: Any, future: Any = None) -> Prediction: ...

    def request(self, data: Any, options: Any, future: Any = None) -> Arrays:
        """The inputs that `predict` gives to the runtime."""

    def run(self, request: Arrays) -> Arrays:
        """The model's outputs, computed as `predict` computes them."""

    def tensor_docs(self) -> dict[str, TensorDoc]:
        """Every input and output, by name."""


@dataclass
class TrainedModel[TaskPredictor: Predictor]:
    """`keras_model` and the predictor's schema are all that a run folder keeps of a model."""

    predictor: TaskPredictor
    get_model: Callable[[], keras.Model]

    @cached_property
    def keras_model(self) -> keras.Model:
        """Functional, in the user's units, with named dict inputs and outputs that lead with a batch axis."""
        return self.get_model()


class Job(Protocol):
    """One model, built for one split of the data."""

    trainer: keras.Model  # compiled; shares its weights with the model that `finish` returns

    def fit(self, options: FitOptions) -> History: ...

    def finish(self) -> TrainedModel: ...

    def snapshot(self) -> keras.Model:
        """The model in the user's units with the weights as they are now, in the middle of a fit."""

    def validation_error(self) -> float:
        """Lower is better, and comparable between models and settings. It needs only `fit`."""

    def evaluate(self, trained: TrainedModel) -> Evaluation: ...

    def refit(self, trained: TrainedModel, epochs: int, options: FitOptions) -> TrainedModel:
        """Train anew on all the data for `epochs`, keeping the calibration of `trained`."""

    def example(self, trained: TrainedModel) -> Arrays:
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
    schema: type[Any]  # the dataclass that a run stores beside its Keras model
    predictor: Callable[[Any, Runtime], Predictor]  # (schema, runtime)
    backtest: Callable[[TrainedModel, Any, Any], Evaluation]  # (trained, data, options)
    load_model: Callable[[Path], keras.Model]
    # The saved model with any further outputs that the predictor needs, but that are not served.
    probed: Callable[[keras.Model], keras.Model] = lambda model: model
    # By recipe: settings that a search tries right after the usual ones, as they often do better.
    portfolio: Mapping[str, Sequence[Settings]] = field(default_factory=dict)
    # Settings that came after the first release, each at the value that means what its absence did.
    added: Settings = field(default_factory=dict)
    # (data, recipe, test size). Refuses data that cannot be trained on, before TensorFlow is imported.
    check: Callable[[Any, str, float | None], object] = lambda *_: None
