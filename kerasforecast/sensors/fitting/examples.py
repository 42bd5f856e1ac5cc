"""What the ridges and networks learn from: windows, put through the part of the model that is not trained."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import tensorflow as tf
from keras import ops

from kerasforecast.core.arrays import joined
from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.assembly.forecaster import Forecaster
from kerasforecast.sensors.fitting.faults import spoil
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.scoring.rolling import real_targets
from kerasforecast.training.runner import probe

Batch = Callable[
    [np.ndarray], tuple[Arrays, np.ndarray]
]  # from row numbers to a trainer's inputs and targets


class Examples:
    """That part costs as much as the networks, so its outputs are worked out once, and kept."""

    def __init__(self, windows: Windows, forecaster: Forecaster) -> None:
        features, linear = forecaster.features, forecaster.linear
        self.windows, self.real = windows, real_targets(windows)
        self.tensors = {
            "own": linear.own,
            "shared": linear.shared,
            "unguarded": linear.unguarded,
            "last": features.last,
            "base": forecaster.base,
        }
        self.tensors["means"] = ops.mean(features.scaled, 1)
        self.tensors |= forecaster.paper.prepared | {"centre": features.centre, "spread": features.spread}
        if forecaster.dense:
            self.tensors["summary"] = forecaster.dense.summary
        self._run = probe(features.inputs, self.tensors)

    def cells(self, names: list[str]) -> int:
        """How many numbers an example holds."""
        return sum(math.prod(self.tensors.get(name, self.tensors["base"]).shape[1:]) for name in names)

    def actual(self, origins: np.ndarray) -> np.ndarray:
        """`[origins, all steps, targets]`. Only a lab value teaches without a reading at the origin."""
        schema = self.windows.schema
        actual = self.real[origins[:, None] + schema.all_steps]
        return np.where(np.isnan(actual[:, :1]) & ~schema.is_lab, np.nan, actual)

    def labelled(self, origins: np.ndarray) -> np.ndarray:
        """Those origins that there is something to learn from."""
        schema, read = self.windows.schema, ~np.isnan(self.real)
        before = np.vstack([np.zeros_like(read[:1], "int32"), np.cumsum(read, axis=0, dtype="int32")])
        ahead = before[origins + schema.horizon + 1] > before[origins + schema.steps[0]]
        kept = np.where(schema.is_lab, ahead | read[origins], ahead & read[origins]).any(axis=1)
        return origins[kept] if kept.any() else origins

    def made(
        self, origins: np.ndarray, names: list[str], faults: np.random.Generator | None = None
    ) -> Arrays:
        """The named `tensors`, and the scaled "actual". With `faults`, every window is spoilt."""
        parts, targets = [], self.real.shape[1]
        for batch in self.windows.batches(origins):
            window, actual = self.windows.window(batch), self.actual(batch)
            if faults:
                spoil(window, actual, self.windows.schema, faults)
            found = self._run(window)
            scaled = (actual - found["centre"][..., :targets]) / found["spread"][..., :targets]
            found["actual"] = scaled.astype("float32")
            parts.append({name: found[name] for name in names})
        return joined(parts)


def shuffled(batch: Batch, rows: np.ndarray, size: int, seed: int) -> tf.data.Dataset:
    """Endless batches. Each depends only on its number and the seed, so a resumed fit sees the same."""
    size = min(size, len(rows))
    a_pass = len(rows) // size

    @lru_cache(1)
    def order(number: int) -> np.ndarray:
        return np.random.default_rng([seed, number]).permutation(rows)

    return _dataset(lambda n: batch(order(n // a_pass)[n % a_pass * size :][:size]), 2**62)


def in_order(batch: Batch, rows: np.ndarray) -> tf.data.Dataset:
    parts = np.array_split(rows, math.ceil(len(rows) / 1_024))
    return _dataset(lambda number: batch(parts[number]), len(parts))


def _dataset(batch: Callable[[int], Any], count: int) -> tf.data.Dataset:
    sample = batch(0)
    types = [tf.as_dtype(array.dtype) for array in tf.nest.flatten(sample)]

    @tf.autograph.experimental.do_not_convert
    def load(number: tf.Tensor) -> Any:
        found = tf.numpy_function(lambda n: tf.nest.flatten(batch(int(n))), [number], types)
        tensors = tf.nest.pack_sequence_as(sample, found)
        return tf.nest.map_structure(
            lambda x, like: tf.ensure_shape(x, (None, *like.shape[1:])), tensors, sample
        )

    return tf.data.Dataset.range(count).map(load)
