from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class ForwardFill(FullPrecisionLayer):
    """Fills each NaN in a window with the channel's last reading before it.

    NaNs that open the window take its first reading, and a channel with no reading at all becomes 0.
    Input: `[batch, steps, channels]`. Outputs, both of that shape: the filled window, and how many
    steps away each value was read (`steps` if never).
    """

    def call(self, inputs: Any) -> tuple[Any, Any]:
        _, steps, channels = inputs.shape
        blank = tf.math.is_nan(inputs)

        def rows(window: Any) -> Any:
            return tf.reshape(tf.transpose(window, [0, 2, 1]), [-1, steps])

        def window(rows: Any) -> Any:
            return tf.transpose(tf.reshape(rows, [-1, channels, steps]), [0, 2, 1])

        def fill() -> tuple[Any, Any]:
            # The latest reading is the first place at which the count of readings got this high.
            count = tf.cumsum(rows(tf.cast(~blank, tf.int32)), axis=1)
            source = tf.searchsorted(count, tf.maximum(count, 1))
            filled = tf.gather(tf.pad(rows(inputs), [[0, 0], [0, 1]]), source, batch_dims=1)
            age = tf.where(source == steps, steps, tf.abs(tf.range(steps) - source))
            return window(filled), window(tf.cast(age, inputs.dtype))

        return tuple(tf.cond(tf.reduce_any(blank), fill, lambda: (inputs, tf.zeros_like(inputs))))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape, input_shape
