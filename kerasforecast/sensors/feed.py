"""Windows as tf.data batches."""

from collections.abc import Callable
from functools import lru_cache

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.sensors.windows import Windows


def shuffled(
    windows: Windows, origins: np.ndarray, codes: keras.Model | None, size: int, seed: int
) -> tf.data.Dataset:
    """Endless batches. Each depends only on its number and the seed, so a resumed fit sees the same ones."""
    size = min(size, len(origins))
    a_pass = len(origins) // size

    @lru_cache(1)
    def order(number: int) -> np.ndarray:
        return np.random.default_rng([seed, number]).permutation(origins)

    def batch(number: int) -> np.ndarray:
        start = number % a_pass * size
        return order(number // a_pass)[start : start + size]

    return _dataset(windows, codes, batch, 2**62)


def in_order(windows: Windows, origins: np.ndarray, codes: keras.Model | None) -> tf.data.Dataset:
    batches = list(windows.batches(origins))
    return _dataset(windows, codes, batches.__getitem__, len(batches))


def _dataset(
    windows: Windows, codes: keras.Model | None, batch: Callable[[int], np.ndarray], count: int
) -> tf.data.Dataset:
    sample = windows.example(batch(0))
    types = [tf.as_dtype(array.dtype) for array in sample.values()]

    def load(number: tf.Tensor) -> tuple[dict[str, tf.Tensor], tf.Tensor]:
        arrays = tf.numpy_function(lambda n: list(windows.example(batch(int(n))).values()), [number], types)
        inputs = {
            name: tf.ensure_shape(array, (None, *sample[name].shape[1:]))
            for name, array in zip(sample, arrays, strict=True)
        }
        if codes:
            inputs |= codes({name: inputs[name] for name in codes.input})
        # The trainer's output is its error, so all that the loss needs is which targets were measured.
        return inputs, tf.cast(~tf.math.is_nan(inputs["actual"]), tf.float32)

    return tf.data.Dataset.range(count).map(tf.autograph.experimental.do_not_convert(load))
