import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class HideLatest(FullPrecisionLayer):
    """Blanks the end of a window, where lab results would not have arrived yet.

    Input and output: `[batch, steps, channels]`, float64.

    Args:
        rows: for each channel, how many of the latest steps are blanked.
    """

    def __init__(self, rows: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.rows = tuple(rows)

    def call(self, inputs: Any) -> Any:
        hidden = np.arange(inputs.shape[1])[::-1, None] < self.rows
        return tf.where(hidden, tf.constant(math.nan, tf.float64), inputs) if hidden.any() else inputs

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "rows": list(self.rows)}
