from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class QuantileTable(FullPrecisionLayer):
    """Turns a median and a band into a whole distribution, whose quantiles cannot cross.

        quantile = clip(median + shape * (below if shape < 0 else above), low, high)

    `shape`, `[targets, levels]`, is set by calibration, and starts as a logistic distribution's. Between two
    levels, the logit of the level is taken to be linear in the value.

    Inputs: the mean, the median and the reach below and above, each `[batch, steps, targets]`. Outputs:
    "mean", within the bounds; "quantiles", `[batch, steps, targets, levels]`; and, given a `limit`, "chance".

    Args:
        levels: rising, between 0 and 1.
        bounds: `[low, high]` for each target.
        limit: the value that "chance" is the chance of being above.
    """

    def __init__(
        self,
        levels: Sequence[float],
        bounds: Sequence[Sequence[float]],
        limit: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.levels, self.bounds, self.limit = tuple(levels), tuple(map(tuple, bounds)), limit
        self.logits = np.log(np.divide(levels, np.subtract(1, levels)))

    def build(self, mean_shape: tuple) -> None:
        self.shape = self.add_weight(
            (mean_shape[-1], len(self.levels)), "zeros", trainable=False, name="shape"
        )
        self.shape.assign(np.broadcast_to(self.logits / np.log(9), self.shape.shape))

    def call(self, mean: Any, median: Any, below: Any, above: Any) -> dict[str, Any]:
        low, high = np.array(self.bounds, float).T
        reach = tf.where(self.shape < 0, below[..., None], above[..., None])
        table = tf.minimum(tf.maximum(median[..., None] + self.shape * reach, low[:, None]), high[:, None])
        outputs = {"mean": tf.minimum(tf.maximum(mean, low), high), "quantiles": table}
        if self.limit is not None:
            start, end = table[..., :-1], table[..., 1:]
            passed = tf.where(end <= self.limit, tf.ones_like(end), tf.nn.relu(self.limit - start))
            passed /= tf.where((start < self.limit) & (self.limit < end), end - start, tf.ones_like(end))
            chance = tf.sigmoid(-self.logits[0] - tf.reduce_sum(passed * np.diff(self.logits), -1))
            outputs["chance"] = chance * (self.limit < high) + (1 - chance) * (self.limit < low)
        return outputs

    def compute_output_shape(self, mean_shape: tuple) -> dict[str, tuple]:
        shapes = {"mean": mean_shape, "quantiles": (*mean_shape, len(self.levels))}
        return shapes if self.limit is None else {**shapes, "chance": mean_shape}

    def get_config(self) -> dict[str, Any]:
        own = {"levels": list(self.levels), "bounds": [list(pair) for pair in self.bounds]}
        return {**super().get_config(), **own, "limit": self.limit}
