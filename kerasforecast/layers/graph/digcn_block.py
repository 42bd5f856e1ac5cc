"""The inception block of DiGCN."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.graph.sparse_product import sparse_product


@keras.saving.register_keras_serializable("kerasforecast")
class DiGCNBlock(keras.layers.Layer):
    """A digraph inception block (Tong et al., 2020).

        activation(X W0 + S1 X W1 + S2 X W2 + b)

    Takes `[x, s1, s2]`, or any other number of operators after `x`:
        x       [nodes, features]
        s1, s2  sparse [nodes, nodes], from `first_order` and `second_order` in
                `kerasforecast.influence.algorithms.operators`

    Returns [nodes, units]. `kernel` holds W0, W1 and W2 side by side.

    Args:
        units: the width of the output.
        activation: a Keras activation or its name; None for none.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import DiGCNBlock
        >>> s1 = s2 = tf.sparse.eye(3)
        >>> DiGCNBlock(4, "relu")([tf.ones((3, 2)), s1, s2]).shape
        TensorShape([3, 4])
    """

    def __init__(self, units: int, activation: Any = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.activation = keras.activations.get(activation)

    def build(self, input_shape: Any) -> None:
        shape = (input_shape[0][-1], len(input_shape) * self.units)
        self.kernel = self.add_weight(name="kernel", shape=shape, initializer="glorot_uniform")
        self.bias = self.add_weight(name="bias", shape=(self.units,), initializer="zeros")

    def call(self, inputs: Any) -> Any:
        x, *operators = inputs
        # Spreading comes first: a first block's input is narrow, and needs no gradient.
        terms = [x, *(sparse_product(operator, x) for operator in operators)]
        total = tf.add_n(list(map(tf.matmul, terms, tf.split(self.kernel, len(terms), axis=1), strict=True)))
        return self.activation(total + self.bias)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0][0], self.units)

    def get_config(self) -> dict[str, Any]:
        activation = keras.activations.serialize(self.activation)
        return {**super().get_config(), "units": self.units, "activation": activation}
