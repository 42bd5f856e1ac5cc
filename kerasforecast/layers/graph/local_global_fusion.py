"""Each node's own features, mixed with the mean of its graph."""

from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("kerasforecast")
class LocalGlobalFusion(keras.layers.Layer):
    """Equation 9 and step 14 of Zhang, Peng and Xue (2024).

        W1 mean(x over the nodes that are present) + W2 local + b

    Takes `[x, local, present]`: [batch, nodes, ..., features] twice, and 0 or 1 of shape
    [batch, nodes, ...]. The mean never crosses samples. Returns [batch, nodes, ..., units].

    Args:
        units: the width of the output.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import LocalGlobalFusion
        >>> x, local, present = tf.ones((1, 3, 2)), tf.ones((1, 3, 5)), tf.constant([[1.0, 1.0, 0.0]])
        >>> LocalGlobalFusion(4)([x, local, present]).shape
        TensorShape([1, 3, 4])
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.from_global = keras.layers.Dense(
            units, use_bias=False, name="from_global", dtype=self.dtype_policy
        )
        self.from_local = keras.layers.Dense(units, name="from_local", dtype=self.dtype_policy)

    def build(self, input_shape: Any) -> None:
        self.from_global.build(input_shape[0])
        self.from_local.build(input_shape[1])

    def call(self, inputs: Any) -> Any:
        x, local, present = inputs
        present = ops.expand_dims(present, -1)
        mean = ops.sum(x * present, 1, keepdims=True) / ops.maximum(ops.sum(present, 1, keepdims=True), 1.0)
        return self.from_global(mean) + self.from_local(local)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[1][:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
