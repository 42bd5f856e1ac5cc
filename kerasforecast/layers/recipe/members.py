import math
from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

NORMAL_P90 = 1.2816
GAIN_RATE = 4.0


@keras.saving.register_keras_serializable("kerasforecast")
class Members(FullPrecisionLayer):
    """Several small dense networks on the same features, run side by side as batched matrix products.

        [m, a, b, c] = Dense(relu(Dense(relu(Dense(x * exp(4 g))))))
        mean = m,    median = m + a,    below = softplus(b + k),    above = softplus(c + k)

    g has a value for each feature, with which a member soon turns up the few that matter. `below` and `above`
    reach from the median to p10 and p90. The last layer starts at zero, where k gives the band of a standard
    normal. Each weight's first axis is the member.
    Input: `[batch, features]`. Output: `[batch, count, steps, targets, 4]`.
    """

    def __init__(self, count: int, units: int, steps: int, targets: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.count, self.units, self.steps, self.targets = count, units, steps, targets

    def build(self, input_shape: tuple) -> None:
        widths = input_shape[-1], self.units, self.units, self.steps * self.targets * 4
        self.gain = self.add_weight((self.count, 1, widths[0]), "zeros", name="gain")
        self.kernels, self.biases = [], []
        for depth in range(3):
            limit = math.sqrt(3 / widths[depth])
            start = keras.initializers.RandomUniform(-limit, limit) if depth < 2 else "zeros"
            shape = self.count, widths[depth], widths[depth + 1]
            self.kernels.append(self.add_weight(shape, start, name=f"kernel{depth}"))
            self.biases.append(self.add_weight((self.count, 1, shape[2]), "zeros", name=f"bias{depth}"))

    def call(self, inputs: Any) -> Any:
        x = inputs * tf.exp(GAIN_RATE * self.gain)
        for depth, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True)):
            x = tf.matmul(tf.nn.relu(x) if depth else x, kernel) + bias
        m, a, b, c = tf.split(tf.transpose(x, [1, 0, 2]), 4, axis=-1)
        k = math.log(math.expm1(NORMAL_P90))
        # The quantile loss must not pull the mean towards the median.
        parts = m, tf.stop_gradient(m) + a, tf.nn.softplus(b + k), tf.nn.softplus(c + k)
        return tf.reshape(tf.stack(parts, -1), [-1, self.count, self.steps, self.targets, 4])

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape[0], self.count, self.steps, self.targets, 4

    def get_config(self) -> dict[str, Any]:
        names = "count", "units", "steps", "targets"
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}
