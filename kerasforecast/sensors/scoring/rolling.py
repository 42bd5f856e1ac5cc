"""Forecasting from many origins, with the numbers that `predict` would have given at each."""

import math
from functools import cached_property

import keras
import numpy as np

from kerasforecast.core.arrays import finite, joined
from kerasforecast.core.progress import progress
from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.assembly.model import REPLAYED, drop_repeats
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.predictor import ADVICE
from kerasforecast.training.runner import Runner

CELLS_A_CHUNK, LONGEST_CHUNK = 4_000_000, 4_096


class Rolling:
    """The saved model forecasts some earlier origins for each request. Here its parts are run apart, and each
    origin is forecast once. A model of 0.2.0 has no parts, and is its own `forecaster`.
    """

    def __init__(self, model: keras.Model) -> None:
        self.model, self.has_parts = model, "status" in model.output
        self.forecaster = model.get_layer("forecaster") if self.has_parts else model
        self.forecast = Runner(self.forecaster)

    @cached_property
    def feedback(self) -> Runner:
        return Runner(self.model.get_layer("feedback"))

    @cached_property
    def cells(self) -> int:
        """How many values of each kind the feedback reads for one origin."""
        return math.prod(self.model.get_layer("feedback").input["forecast"].shape[1:])

    @cached_property
    def _recall(self) -> Runner:
        return Runner(self.model.get_layer("recall"))

    def single(self, windows: Windows, origins: np.ndarray) -> Arrays:
        """The forecaster's outputs."""
        return joined([self.forecast(windows.window(batch)) for batch in windows.batches(origins)])

    def replayed(self, windows: Windows, origins: np.ndarray) -> Arrays:
        """The feedback's inputs, and "linear"."""
        history = (
            windows.latest(windows.targets, batch, windows.schema.history)
            for batch in windows.batches(origins)
        )
        recalled = joined([self._recall({"targets": targets}) for targets in history])
        needed, place = np.unique(origins[:, None] - recalled["lags"], return_inverse=True)
        made = self.single(windows, needed)
        return recalled | {
            name: x[place if name in (*REPLAYED, "linear") else place[:, 0]] for name, x in made.items()
        }

    def __call__(self, windows: Windows, origins: np.ndarray, names: list[str]) -> Arrays:
        """Those of the saved model's outputs that it has, and the "linear" baseline."""
        size = (
            int(np.clip(CELLS_A_CHUNK // self.cells, 16, LONGEST_CHUNK)) if self.has_parts else LONGEST_CHUNK
        )
        chunks, parts = np.array_split(origins, math.ceil(len(origins) / size)), []
        with progress("Forecasting from every origin") as advance:
            for chunk in chunks:
                found = self._chunk(windows, chunk) if self.has_parts else self.single(windows, chunk)
                parts.append(
                    finite({name: found[name] for name in (*names, "linear") if name in found}, ADVICE)
                )
                advance(1 / len(chunks))
        return joined(parts)

    def _chunk(self, windows: Windows, origins: np.ndarray) -> Arrays:
        given, schema = self.replayed(windows, origins), windows.schema
        linear = given["linear"][:, 0, -len(schema.steps) :].copy()  # a view would keep every replay alive
        is_blind = (given["age"] > 0) | schema.is_lab
        if (rows := is_blind.any(axis=1)).any():  # the baseline gets the same help from the last readings
            blind = np.where(schema.is_lab, given["linear"][rows], given["blind"][rows])
            helped = self.feedback({name: x[rows] for name, x in given.items()} | {"blind": blind})
            linear[rows] = np.where(is_blind[rows, None], helped["forecast"], linear[rows])
        return self.feedback(given) | {"linear": linear}


def real_targets(windows: Windows) -> np.ndarray:
    """`[rows, targets]`, without the repeats of a held lab result or of a frozen sensor."""
    if not windows.schema.habits:
        return windows.targets
    return drop_repeats(windows.schema)(windows.targets[None]).numpy()[0]
