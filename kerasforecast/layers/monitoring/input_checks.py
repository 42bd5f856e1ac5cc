from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.monitoring.drop_repeats import is_stuck
from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class InputChecks(FullPrecisionLayer):
    """Finds what is wrong with each channel of a window.

    Inputs: the window, `[batch, steps, channels]`, float64, with NaN for blanks, and each sample's row of the
    weights `low` and `high`, `[batch]`, which are set, not trained. Outputs: "blank", "frozen" and "far",
    `[batch, channels]`, and "empty", `[batch, steps]`, for the steps with no reading at all.

    Args:
        overdue: for each channel, the age from which its last reading is too old.
        longest: as for `DropRepeats`.
        rests: as for `DropRepeats`.
        rows: of `low` and `high`.
    """

    def __init__(
        self,
        overdue: Sequence[int],
        longest: Sequence[int],
        rests: Sequence[Sequence[float]],
        rows: int = 1,
        **kwargs: Any,
    ) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.overdue, self.longest, self.rests = tuple(overdue), tuple(longest), tuple(map(tuple, rests))
        self.rows = rows

    def build(self, window_shape: tuple) -> None:
        shape = self.rows, 1, window_shape[-1]
        self.low = self.add_weight(shape, "zeros", trainable=False, name="low")
        self.high = self.add_weight(shape, "zeros", trainable=False, name="high")

    def call(self, window: Any, row: Any) -> dict[str, Any]:
        steps, read = window.shape[1], ~tf.math.is_nan(window)
        lag = np.arange(steps, dtype="int32")[::-1, None]
        age = tf.reduce_min(tf.where(read, lag, steps), 1)
        last = tf.gather(tf.transpose(window, [0, 2, 1]), tf.maximum(steps - 1 - age, 0), batch_dims=2)
        moved = tf.reduce_min(tf.where(read & tf.not_equal(window, last[:, None]), lag, steps), 1)
        run = tf.reduce_sum(tf.cast(read & (lag < moved[:, None]), tf.int32), 1)
        far = (window < tf.gather(self.low, row)) | (window > tf.gather(self.high, row))
        return {
            "blank": age >= np.array(self.overdue, "int32"),
            "frozen": is_stuck(last, run, self.longest, self.rests),
            "far": tf.reduce_any(far, 1),
            "empty": ~tf.reduce_any(read, 2),
        }

    def compute_output_spec(self, window: Any, row: Any) -> dict[str, keras.KerasTensor]:
        _, steps, channels = window.shape
        widths = {"blank": channels, "frozen": channels, "far": channels, "empty": steps}
        return {name: keras.KerasTensor((None, width), "bool") for name, width in widths.items()}

    def get_config(self) -> dict[str, Any]:
        own = {"overdue": list(self.overdue), "longest": list(self.longest), "rows": self.rows}
        return {**super().get_config(), **own, "rests": [list(values) for values in self.rests]}
