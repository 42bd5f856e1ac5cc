"""The trainer's batches: windows, put through the part of the model that is not trained."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.training.runner import Runner

MOST_KEPT_CELLS = 32_000_000


class WindowDataset:
    """The front costs as much as the network, so its outputs are worked out once, if they are few enough."""

    def __init__(self, windows: Windows, front: keras.Model, names: list[str]) -> None:
        """`names` are the outputs of `front` that the trainer takes."""
        self.windows, self.front, self.names = windows, front, names
        self.run = Runner(front)

    def shuffled(self, origins: np.ndarray, size: int, seed: int) -> tf.data.Dataset:
        """Endless batches. Each depends only on its number and the seed, so a resumed fit sees the same."""
        size = min(size, len(origins))
        a_pass = len(origins) // size

        @lru_cache(1)
        def order(number: int) -> np.ndarray:
            return np.random.default_rng([seed, number]).permutation(len(origins))

        def batch(number: int) -> np.ndarray:
            start = number % a_pass * size
            return order(number // a_pass)[start : start + size]

        return self._dataset(origins, batch, 2**62)

    def in_order(self, origins: np.ndarray) -> tf.data.Dataset:
        batches = list(self.windows.batches(np.arange(len(origins))))
        return self._dataset(origins, batches.__getitem__, len(batches))

    def _dataset(
        self, origins: np.ndarray, batch: Callable[[int], np.ndarray], count: int
    ) -> tf.data.Dataset:
        """`batch` gives each batch's places in `origins`."""
        cells = sum(math.prod(self.front.output[name].shape[1:]) for name in self.names)
        if len(origins) * cells <= MOST_KEPT_CELLS:
            kept = self.windows.map(self.run, origins)
            fetch = _in_graph(lambda number: {name: kept[name][batch(number)] for name in self.names})
        else:
            cut = _in_graph(lambda number: self.windows.example(origins[batch(number)]))

            def fetch(number: Any) -> dict[str, Any]:
                return self.front(cut(number))

        def load(number: tf.Tensor) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
            found = fetch(number)
            # The trainer's output is its error, so all that the loss needs is which targets were measured.
            measured = tf.cast(~tf.math.is_nan(found["actual"]), tf.float32)
            return {name: found[name] for name in self.names}, measured

        return tf.data.Dataset.range(count).map(tf.autograph.experimental.do_not_convert(load))


def _in_graph(arrays: Callable[[int], dict[str, np.ndarray]]) -> Callable[[Any], dict[str, Any]]:
    sample = arrays(0)
    types = [tf.as_dtype(array.dtype) for array in sample.values()]

    def tensors(number: Any) -> dict[str, Any]:
        found = tf.numpy_function(lambda n: list(arrays(int(n)).values()), [number], types)
        return {
            name: tf.ensure_shape(tensor, (None, *sample[name].shape[1:]))
            for name, tensor in zip(sample, found, strict=True)
        }

    return tensors
