"""One sequence layer, shared by all nodes."""

from typing import Any

import keras
import tensorflow as tf


@keras.saving.register_keras_serializable("kerasforecast")
class EachNode(keras.layers.Wrapper):
    """Runs a recurrent layer over every node's sequence at once, for any number of nodes.

    Takes [batch, nodes, steps, features] and returns [batch, nodes, units].
    """

    def build(self, input_shape: Any) -> None:
        super().build((None, *input_shape[2:]))

    def call(self, x: Any) -> Any:
        output = self.layer(tf.reshape(x, [-1, *x.shape[2:]]))
        return tf.reshape(output, [tf.shape(x)[0], tf.shape(x)[1], self.layer.units])

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[:2], self.layer.units)
