import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.layers.preprocessing.forward_fill import ForwardFill


def is_stuck(values: Any, runs: Any, longest: Sequence[int], rests: Sequence[Sequence[float]]) -> Any:
    """Whether `values`, `[..., channels]`, that were read `runs` times in a row are no longer readings."""
    table = np.full((len(rests), max(map(len, rests)) + 1), math.nan)
    for row, resting in zip(table, rests, strict=True):
        row[: len(resting)] = resting
    return (runs > np.array(longest, "int32")) & ~tf.reduce_any(tf.equal(values[..., None], table), -1)


@keras.saving.register_keras_serializable("kerasforecast")
class DropRepeats(FullPrecisionLayer):
    """Blanks all but the first value of a run that is too long: a frozen sensor's, or a held lab result's.

    A value between two blanks is never a repeat, since two lab results can be equal.
    Input and output: `[batch, steps, channels]`, float64, with NaN for blanks.

    Args:
        longest: for each channel, the longest run of one value that is believed.
        rests: for each channel, the values at which it may stay for any time, such as 0.
    """

    def __init__(self, longest: Sequence[int], rests: Sequence[Sequence[float]], **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.longest, self.rests = tuple(longest), tuple(map(tuple, rests))
        self.fill = ForwardFill(dtype="float64")

    def build(self, input_shape: tuple) -> None:
        self.fill.build(input_shape)

    def call(self, inputs: Any) -> Any:
        _, steps, channels = inputs.shape
        read = ~tf.math.is_nan(inputs)
        around, count = tf.pad(read, [[0, 0], [1, 1], [0, 0]]), tf.cumsum(tf.cast(read, tf.int32), axis=1)
        same = tf.equal(inputs, tf.roll(self.fill(inputs)[0], 1, axis=1))
        repeat = same & (count > 1) & (around[:, :-2] | around[:, 2:])

        def drop() -> Any:
            def rows(window: Any) -> Any:
                return tf.reshape(tf.transpose(window, [0, 2, 1]), [-1, steps])

            run = tf.cumsum(rows(tf.cast(read & ~repeat, tf.int32)), axis=1)
            first, last = (
                tf.gather(rows(count), place, batch_dims=1)
                for place in (tf.searchsorted(run, run), tf.searchsorted(run, run, "right") - 1)
            )
            runs = tf.transpose(tf.reshape(last - first + 1, [-1, channels, steps]), [0, 2, 1])
            stuck = repeat & is_stuck(inputs, runs, self.longest, self.rests)
            return tf.where(stuck, tf.constant(math.nan, tf.float64), inputs)

        return tf.cond(tf.reduce_any(repeat), drop, lambda: inputs)

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        own = {"longest": list(self.longest), "rests": [list(values) for values in self.rests]}
        return {**super().get_config(), **own}
