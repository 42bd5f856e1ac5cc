from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

USUAL_MISS = 0.6  # the mean of |error| / reach, once `stretch` is set
PRIOR = 2.0  # how many origins the usual miss counts as
SLOW, FAST = 300, 5  # in readings: how soon errors are forgotten
FAST_SHARE = 0.6  # so that the last few errors count only when they stand out
EVIDENCE = 20.0  # the squared t value from which a bias is believed
POWER = 0.7  # below 1, so that one spike does not widen the band for long


@keras.saving.register_keras_serializable("kerasforecast")
class ErrorFeedback(FullPrecisionLayer):
    """Moves and stretches a forecast by the errors of the same model's earlier forecasts.

        bias   = b * max(0, 1 - 20 / t^2)      b: the mean error in units of the band; t: its t value
        factor = the power mean of |error - bias| / (the band's reach on that side), over its usual value

    Where the last few errors are much larger than that, their side of the band widens at once.
    A target that has not moved since an origin says nothing of that forecast's skill, and is left out.
    `stretch`, `[steps, targets]`, is set by calibration.

    Inputs: `forecasts`, a list of the mean, the median and the reach below and above, each
    `[batch, 1 + origins, steps, targets]` with the present first; `actual`, `[batch, origins, steps,
    targets]`, and `start`, `[batch, origins, 1, targets]`, the readings at the origins. Output: that list for
    the present.

    Args:
        ranks: how many readings back each origin lies. Those that stand further apart count for more.
        correct: whether to take the bias off.
    """

    def __init__(self, ranks: Sequence[int], correct: bool = True, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.ranks, self.correct = tuple(ranks), correct

    def build(self, forecasts_shape: list, actual_shape: tuple) -> None:
        self.stretch = self.add_weight(actual_shape[2:], "ones", trainable=False, name="stretch")

    def call(self, forecasts: list, actual: Any, start: Any) -> list:
        mean, median, below, above = forecasts
        below, above = below * self.stretch, above * self.stretch
        reach = (below + above) / 2
        known = tf.abs(actual - start) > 0  # NaN compares as false
        count = tf.reduce_sum(tf.cast(known, actual.dtype), 2, keepdims=True)
        ranks, apart = np.array(self.ranks)[:, None, None], np.diff(self.ranks, prepend=0)[:, None, None]
        weight = tf.sqrt(count / actual.shape[2] * (apart / apart.mean())) * np.exp(-ranks / SLOW)
        total = tf.reduce_sum(weight, 1, keepdims=True) + PRIOR

        def by_origin(x: Any) -> Any:
            return tf.reduce_sum(tf.where(known, x, tf.zeros_like(x)), 2, keepdims=True) / tf.maximum(
                count, 1
            )

        def overall(x: Any, prior: Any) -> Any:
            return (tf.reduce_sum(weight * x, 1, keepdims=True) + PRIOR * prior) / total

        if self.correct:
            errors = by_origin((actual - mean[:, 1:]) / reach[:, 1:])
            bias = overall(errors, 0.0)
            doubt = overall(tf.square(errors - bias), USUAL_MISS**2) / total
            shift = reach * bias * tf.nn.relu(1 - EVIDENCE * doubt / (tf.square(bias) + 1e-12))
            mean, median = mean + shift, median + shift
        errors = (actual - median[:, 1:]) / USUAL_MISS
        under, over = tf.nn.relu(-errors) / below[:, 1:], tf.nn.relu(errors) / above[:, 1:]
        slow = overall(by_origin((under + over) ** POWER), 1.0) ** (1 / POWER)
        recent = tf.minimum(count, 1) * np.exp(-ranks / FAST)

        def factor(misses: Any) -> Any:
            fast = tf.reduce_sum(recent * by_origin(2 * misses), 1, True) + slow
            return tf.maximum(slow, FAST_SHARE * fast / (tf.reduce_sum(recent, 1, True) + 1))[:, 0]

        return [mean[:, 0], median[:, 0], below[:, 0] * factor(under), above[:, 0] * factor(over)]

    def compute_output_shape(self, forecasts_shape: list, actual_shape: tuple) -> list:
        return [(actual_shape[0], *actual_shape[2:])] * 4

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "ranks": list(self.ranks), "correct": self.correct}
