"""A task that learns nothing, so that a search of it is instant and its right answer is known.

A model's final loss is its distance from rate 0.01 and 8 units, plus its handicap. The data is a table
with one column, `level`, whose sum is added to the test error.
"""

import math
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

from kerasforecast.core.options import Format, option
from kerasforecast.core.protocol import Evaluation, Task
from kerasforecast.estimators.base import Estimator
from kerasforecast.models.spec import ModelSpec, Range

TABLE = pd.DataFrame({"level": [1.0, 2.0]})
SPACE = {"units": (2, 4, 8, 16)}
SPECS = [
    ModelSpec("good", dict, {"units": 4, "handicap": 1.0}, SPACE),
    ModelSpec("lucky", dict, {"units": 4, "handicap": 2.0}, SPACE),  # worse, except on the test data
    ModelSpec("broken", dict, {"units": 4, "handicap": 0.0}, SPACE),
]
sys.modules["kerasforecast.models.toy"] = sys.modules[__name__]

fitted = []  # (config, epochs), in this process
evaluated = []


@dataclass(kw_only=True)
class Options(Format):
    shift: float = option(0.0, "An option that the fingerprint knows nothing of.", kind=float)
    fuse: str | None = option(None, "The process that manages to delete this file is killed.")


@dataclass
class Data:
    total: float
    fuse: str | None
    notes = ["<script>a note</script>"]

    def summary(self):
        return {"total": self.total}

    def fingerprint(self):
        return str(self.total)


@dataclass
class Schema:
    pass


def read(source, options):
    table = source if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    return Data(float(table["level"].sum()), options.fuse)


def final_loss(settings):
    return (
        abs(math.log10(settings["learning_rate"]) + 2) + abs(settings["units"] - 8) / 8 + settings["handicap"]
    )


class Job:
    def __init__(self, data, config):
        self.data, self.config = data, config
        self.trainer = SimpleNamespace(trainable_weights=[np.zeros((config.settings["units"], 3))])

    def fit(self, options):
        self._blow_fuse()
        if self.config.model == "broken" or self.config.settings["units"] == 13:
            raise ZeroDivisionError("<b>unlucky</b> | =1+1")
        state, self.curve = SimpleNamespace(stop_training=False), []
        while len(self.curve) < self.config.settings["epochs"] and not state.stop_training:
            self.curve.append(final_loss(self.config.settings) + 2.0 ** -len(self.curve))
            for callback in options.callbacks:
                callback.set_model(state)
                callback.on_epoch_end(len(self.curve) - 1, {"val_loss": self.curve[-1]})
        fitted.append((self.config, len(self.curve)))
        return {"loss": self.curve, "val_loss": self.curve}

    def finish(self):
        return SimpleNamespace(
            predictor=SimpleNamespace(schema=Schema()),
            keras_model=SimpleNamespace(save=lambda path: path.write_text("toy")),
        )

    def validation_error(self):
        return math.nan if self.config.settings["units"] == 7 else self.curve[-1] + self.config.seed / 100

    def evaluate(self, trained):
        evaluated.append(self.config)
        rmse = self.data.total + self.config.seed / 10 + (self.config.model != "lucky")
        scores = {self.config.model: {"rmse": rmse, "r2": 0.5}, "last value": {"rmse": 9.0, "r2": math.nan}}
        return Evaluation(pd.DataFrame({"actual": [1]}), scores, [], {"train": {"rmse": self.config.seed}})

    def refit(self, trained, epochs, options):
        return trained

    def example(self, trained):
        return {}

    def _blow_fuse(self):
        if self.data.fuse and self.config.settings["learning_rate"] != 0.001:
            try:
                Path(self.data.fuse).unlink()
            except FileNotFoundError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@dataclass(kw_only=True, eq=False)
class Toy(Estimator, Options):
    """A toy."""

    task = Task(
        name="toy",
        options=Options,
        default_model="good",
        recipes={"default": {"learning_rate": 0.001, "epochs": 18, "shortcut": False}},
        spaces={"default": {"learning_rate": Range(1e-4, 1.0, log=True)}},
        read=read,
        job=Job,
        schema=Schema,
        predictor=None,
        backtest=None,
        load_model=None,
    )
