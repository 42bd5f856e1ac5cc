"""Self-attention over time, worked out for the last step only."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import widened


@keras.saving.register_keras_serializable("kerasforecast")
class LastStepAttention(keras.layers.Layer):
    """Multi-head self-attention (equations 6 to 8 of Zhang, Peng and Xue, 2024) at the last step.

        head = softmax(q_last · K / sqrt(units / heads)) V,   with q, K, V = x Wq, x Wk, x Wv

    The other steps' outputs would not be used, so cost grows with the steps, not their square.
    `positions` adds a learned vector for each step to its key; without it, the order of the earlier
    steps makes no difference.

    Takes `[x, present]`: [..., steps, features] and 0 or 1 of shape [..., steps]. Returns [..., units].
    """

    def __init__(self, units: int, heads: int = 3, positions: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if units % heads:
            raise ValueError(f"Expected units that {heads} heads divide, got {units}.")
        self.units, self.heads, self.positions = units, heads, positions

    def build(self, input_shape: Any) -> None:
        steps, features = input_shape[0][-2:]
        self.query, self.key, self.value = (
            self.add_weight(name=name, shape=(features, self.units)) for name in ("query", "key", "value")
        )
        if self.positions:
            self.position = self.add_weight(name="position", shape=(steps, self.units))

    def call(self, inputs: Any) -> Any:
        x, present = inputs
        steps, features = x.shape[-2:]
        size, windows = self.units // self.heads, tf.reshape(x, [-1, steps, features])

        def by_head(kernel: Any) -> Any:
            """The kernel once for each head, with the other heads' columns zero."""
            own_columns = tf.constant(np.eye(self.heads).repeat(size, axis=1), x.dtype)
            return tf.reshape(kernel * own_columns[:, None], [-1, self.units])

        # Wk is applied to the query and Wv to the weighted mean, so no step needs its own key or value.
        query = tf.matmul(windows[:, -1], self.query) / size**0.5
        sought = tf.reshape(tf.matmul(query, by_head(self.key), transpose_b=True), [-1, self.heads, features])
        logits = tf.matmul(sought, windows, transpose_b=True)
        if self.positions:
            by_step = tf.matmul(query, by_head(self.position), transpose_b=True)
            logits += tf.reshape(by_step, [-1, self.heads, steps])
        absent = 1e9 * (tf.reshape(widened(present), [-1, 1, steps]) - 1)  # too large for float16
        weights = tf.cast(tf.nn.softmax(widened(logits) + absent), x.dtype)
        means = tf.reshape(tf.matmul(weights, windows), [-1, self.heads * features])
        output = tf.matmul(means, by_head(self.value))
        return tf.reshape(output, tf.concat([tf.shape(x)[:-2], [self.units]], 0))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[0][:-2], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "heads": self.heads, "positions": self.positions}
