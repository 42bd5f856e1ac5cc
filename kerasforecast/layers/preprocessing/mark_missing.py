import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.limits import LARGEST_READING


@keras.saving.register_keras_serializable("kerasforecast")
class MarkMissing(FullPrecisionLayer):
    """Turns infinities, placeholder values and readings outside their valid range into NaN.

    Input and output: `[..., channels]`, float64.

    Args:
        placeholders: values that mean "no reading", in any channel.
        valid: `[low, high]` for each channel. None stands for 1e28, past which all is corrupt.
        by_channel: for each channel, further values that mean "no reading" in it alone.
    """

    def __init__(
        self,
        placeholders: Sequence[float],
        valid: Sequence[Sequence[float | None]],
        by_channel: Sequence[Sequence[float]] = (),
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.placeholders = tuple(placeholders)
        self.valid = tuple(map(tuple, valid))
        # Channels share most of their codes, so one sorted list is searched, and a table says whose each is.
        self.codes = np.unique([code for codes in by_channel for code in codes])
        self.has_code = np.array([np.isin(self.codes, codes) for codes in by_channel], bool)

    def call(self, inputs: Any) -> Any:
        low = np.array([-LARGEST_READING if low is None else low for low, _ in self.valid], "float64")
        high = np.array([LARGEST_READING if high is None else high for _, high in self.valid], "float64")
        good = (inputs >= low) & (inputs <= high)
        for placeholder in self.placeholders:
            good &= tf.not_equal(inputs, tf.constant(placeholder, tf.float64))
        if len(self.codes):
            found = tf.searchsorted(self.codes[:-1], tf.reshape(inputs, [-1]))
            found = tf.reshape(found, tf.shape(inputs))
            first = np.arange(len(self.has_code), dtype="int32") * len(self.codes)
            good &= ~(
                tf.equal(tf.gather(self.codes, found), inputs)
                & tf.gather(self.has_code.ravel(), first + found)
            )
        return tf.where(good, inputs, tf.constant(math.nan, tf.float64))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        return {
            **super().get_config(),
            "placeholders": list(self.placeholders),
            "valid": [list(pair) for pair in self.valid],
            "by_channel": [self.codes[has].tolist() for has in self.has_code],
        }
