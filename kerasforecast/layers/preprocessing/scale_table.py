from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class ScaleTable(FullPrecisionLayer):
    """The centre and spread by which each sample's channels are scaled. Its weights are set, not trained.

    Inputs: a window, `[batch, steps, channels]` with NaN for blanks, and optionally each sample's
    row of the table, `[batch]`. Given rows, row 0 stands for a series that was not trained on:
    such a sample is scaled by its own window. Outputs: two of `[batch, 1, channels]`, float64.
    """

    def __init__(self, rows: int = 1, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.rows = rows

    def build(self, window_shape: tuple) -> None:
        shape = self.rows, 1, window_shape[-1]
        self.centre = self.add_weight(shape, "zeros", trainable=False, name="centre")
        self.spread = self.add_weight(shape, "ones", trainable=False, name="spread")

    def call(self, window: Any, row: Any = None) -> tuple[Any, Any]:
        rows = tf.zeros(tf.shape(window)[:1], tf.int32) if row is None else row
        centre, spread = tf.gather(self.centre, rows), tf.gather(self.spread, rows)
        if row is None:
            return centre, spread
        seen = ~tf.math.is_nan(window)
        count = tf.reduce_sum(tf.cast(seen, tf.float64), 1, keepdims=True)

        def mean(values: Any) -> Any:
            total = tf.reduce_sum(tf.where(seen, values, tf.zeros_like(values)), 1, keepdims=True)
            return tf.math.divide_no_nan(total, count)

        own_centre = mean(window)
        own_spread = tf.maximum(tf.sqrt(mean((window - own_centre) ** 2)), 1e-3 * tf.abs(own_centre))
        new = (row == 0)[:, None, None] & (count > 0)
        return tf.where(new, own_centre, centre), tf.where(new & (own_spread > 0), own_spread, spread)

    def compute_output_spec(self, window: Any, row: Any = None) -> tuple:
        return tuple(keras.KerasTensor((None, 1, window.shape[-1]), "float64") for _ in range(2))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "rows": self.rows}
