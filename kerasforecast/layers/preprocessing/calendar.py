import math
from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

DAY = 86_400
YEAR = 31_556_952


@keras.saving.register_keras_serializable("kerasforecast")
class Calendar(FullPrecisionLayer):
    """Turns time stamps into the time of day, the day of the week and the time of year.

    Input: wall-clock seconds since 1970, int64, of any shape. Output: that shape and one more axis, with
    the sines and then the cosines of each harmonic (daily first), and a one-hot weekday from Monday.

    Args:
        daily: how many harmonics of the day.
        weekday: whether to give the day of the week.
        yearly: how many harmonics of the year.
    """

    def __init__(self, daily: int = 4, weekday: bool = True, yearly: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.daily, self.weekday, self.yearly = daily, weekday, yearly

    def call(self, seconds: Any) -> Any:
        angles = [
            tf.cast(seconds % period, tf.float32)[..., None]
            * tf.constant([2 * math.pi * (k + 1) / period for k in range(count)], tf.float32)
            for period, count in ((DAY, self.daily), (YEAR, self.yearly))
        ]
        angle = tf.concat(angles, -1)
        parts = [tf.sin(angle), tf.cos(angle)]
        if self.weekday:
            parts.append(tf.one_hot((seconds // DAY + 3) % 7, 7))  # 1 January 1970 was a Thursday
        return tf.cast(tf.concat(parts, -1), self.compute_dtype)

    def compute_output_spec(self, seconds: Any) -> keras.KerasTensor:
        width = 2 * (self.daily + self.yearly) + 7 * self.weekday
        return keras.KerasTensor((*seconds.shape, width), self.compute_dtype)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "daily": self.daily, "weekday": self.weekday, "yearly": self.yearly}
