from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class LagPooling(FullPrecisionLayer):
    """Shortens a window: the latest steps stay as they are, and older ones are averaged in growing blocks.

    A recurrent layer then sees a long past in few steps. With `detrend`, the window's straight-line fit is
    taken off first, so that neither an offset nor a steady drift shows.
    Input: `[batch, steps, channels]`. Output: `[batch, min(tokens, steps), channels]`, oldest first.
    """

    def __init__(self, tokens: int, detrend: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tokens, self.detrend = tokens, detrend

    def edges(self, steps: int) -> np.ndarray:
        """Token i, counted from the latest, averages the lags from edges[i] up to edges[i + 1]."""
        if steps <= self.tokens:
            return np.arange(steps + 1)
        single = max(1, self.tokens // 2)
        if self.tokens == 1:
            return np.array([0, 1])
        blocks = np.geomspace(single, steps, self.tokens - single + 1).round().astype(int)
        return np.concatenate([np.arange(single), np.maximum(blocks, np.arange(single, self.tokens + 1))])

    def call(self, inputs: Any) -> Any:
        steps = inputs.shape[1]
        if steps <= self.tokens and not self.detrend:
            return inputs
        edges, lags = self.edges(steps), np.arange(steps)[::-1]
        members = (edges[:-1, None] <= lags) & (lags < edges[1:, None])
        means = (members / members.sum(1, keepdims=True))[::-1]
        if self.detrend:
            line = np.vander(lags, 2)
            means = means - means @ line @ np.linalg.pinv(line)
        return tf.matmul(tf.constant(means, inputs.dtype), inputs)

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape[0], min(self.tokens, input_shape[1]), input_shape[2]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "tokens": self.tokens, "detrend": self.detrend}
