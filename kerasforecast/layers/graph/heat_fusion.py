"""The output module of Has-GNN, up to its read-out."""

from typing import Any

import keras


@keras.saving.register_keras_serializable("kerasforecast")
class HeatFusion(keras.layers.Layer):
    """`H = alpha Z + beta Q` (Wu, Bu and Li, 2025, equation 9). Both scalars are learned, from 1.

    Takes `[z, q]`, each [nodes, width], and returns [nodes, width].

    Args:
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import HeatFusion
        >>> HeatFusion()([tf.constant([[1.0, 2.0]]), tf.constant([[0.5, 0.5]])]).numpy().tolist()
        [[1.5, 2.5]]
    """

    def build(self, input_shape: Any) -> None:
        self.alpha = self.add_weight(name="alpha", shape=(), initializer="ones")
        self.beta = self.add_weight(name="beta", shape=(), initializer="ones")

    def call(self, inputs: Any) -> Any:
        z, q = inputs
        return self.alpha * z + self.beta * q

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape[0]
