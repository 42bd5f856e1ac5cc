import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class Recall(FullPrecisionLayer):
    """Picks the earlier origins that a model forecasts from again, to learn how it has been doing.

    Input: the targets' history, `[batch, rows, targets]`, float64, with NaN for blanks. Outputs:

    - "lags", `[batch, 1 + ranks]`: 0 for the present, then how far back each earlier origin lies
    - "actual", `[batch, ranks, steps, targets]`: what followed each; NaN if unknown, or no origin was found
    - "last" and "age", `[batch, targets]`: the latest reading and its lag; NaN and `rows` if there is none

    Args:
        ranks: which rows with a reading are picked, where 1 is the latest.
        memory: the furthest lag that may be picked.
        steps: the steps after each origin that are looked up.
        watched: the targets whose readings count.
    """

    def __init__(
        self, ranks: Sequence[int], memory: int, steps: Sequence[int], watched: Sequence[int], **kwargs: Any
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.ranks, self.memory, self.steps, self.watched = tuple(ranks), memory, tuple(steps), tuple(watched)

    def call(self, inputs: Any) -> dict[str, Any]:
        rows = inputs.shape[1]
        # By lag, and then a row of blanks for all that is unknown.
        by_lag = tf.pad(inputs[:, ::-1], [[0, 0], [0, 1], [0, 0]], constant_values=math.nan)
        read = ~tf.math.is_nan(by_lag)
        counted = tf.reduce_any(tf.gather(read[:, : self.memory + 1], self.watched, axis=2), 2)
        ranks = tf.tile([self.ranks], [tf.shape(inputs)[0], 1])
        lags = tf.searchsorted(tf.cumsum(tf.cast(counted, tf.int32), axis=1), ranks)
        found, later = lags <= self.memory, lags[..., None] - self.steps
        age = tf.reduce_min(tf.where(read, np.arange(rows + 1, dtype="int32")[:, None], rows), 1)
        return {
            "lags": tf.pad(tf.where(found, lags, 0), [[0, 0], [1, 0]]),
            "actual": tf.gather(by_lag, tf.where(found[..., None] & (later >= 0), later, rows), batch_dims=1),
            "last": tf.gather(tf.transpose(by_lag, [0, 2, 1]), age, batch_dims=2),
            "age": age,
        }

    def compute_output_spec(self, inputs: Any) -> dict[str, keras.KerasTensor]:
        count, targets = len(self.ranks), inputs.shape[2]
        return {
            "lags": keras.KerasTensor((None, 1 + count), "int32"),
            "actual": keras.KerasTensor((None, count, len(self.steps), targets), "float64"),
            "last": keras.KerasTensor((None, targets), "float64"),
            "age": keras.KerasTensor((None, targets), "int32"),
        }

    def get_config(self) -> dict[str, Any]:
        lists = {name: list(getattr(self, name)) for name in ("ranks", "steps", "watched")}
        return {**super().get_config(), **lists, "memory": self.memory}
