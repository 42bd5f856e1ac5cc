from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class WindowSummary(FullPrecisionLayer):
    """A window's values at some lags, and then its means over some spans of the latest steps.

    Input: `[batch, steps, channels]`. Output: `[batch, (lags + spans) * channels]`, with the channel last.
    """

    def __init__(self, lags: tuple[int, ...] = (), spans: tuple[int, ...] = (), **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.lags, self.spans = tuple(lags), tuple(spans)

    def call(self, inputs: Any) -> Any:
        lag = np.arange(inputs.shape[1])[::-1]
        rows = np.array([lag == each for each in self.lags] + [lag < span for span in self.spans])
        means = tf.matmul(tf.constant(rows / rows.sum(1, keepdims=True), inputs.dtype), inputs)
        return tf.reshape(means, [-1, len(rows) * inputs.shape[2]])

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape[0], (len(self.lags) + len(self.spans)) * input_shape[2]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "lags": list(self.lags), "spans": list(self.spans)}
