"""Graph attention with a skip connection."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.graph.graph_attention import GraphAttention


@keras.saving.register_keras_serializable("kerasforecast")
class ResidualGAT(keras.layers.Layer):
    """One residual block of SMF-GAT (Zhang, Peng and Xue, 2024, figure 6).

        x + ELU(GraphAttention(x))

    Takes `[x, edges]` or `[x, edges, distance]`. `x` is [..., features], where `heads` divides the
    features, and every row of it is a node; `edges` is [edges, 2] (source, target) in the order of
    those rows. Returns the shape of `x`.

    Args:
        heads: attention heads, which share the features between them.
        residual: add `x` to the result. Without, this is a plain GAT layer.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import ResidualGAT
        >>> edges, distance = tf.constant([[0, 1], [2, 1]]), tf.constant([0.5, 2.0])
        >>> ResidualGAT(heads=2)([tf.ones((3, 4)), edges, distance]).shape
        TensorShape([3, 4])
    """

    def __init__(self, heads: int = 3, residual: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.heads, self.residual = heads, residual

    def build(self, input_shape: Any) -> None:
        width = input_shape[0][-1]
        if width % self.heads:
            raise ValueError(f"Expected a width that {self.heads} heads divide, got {width}.")
        self.attention = GraphAttention(
            width // self.heads, self.heads, activation="elu", name="attention", dtype=self.dtype_policy
        )
        self.attention.build([(None, width), *input_shape[1:]])

    def call(self, inputs: Any) -> Any:
        x, *graph = inputs
        update = tf.reshape(self.attention([tf.reshape(x, [-1, x.shape[-1]]), *graph]), tf.shape(x))
        return x + update if self.residual else update

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape[0]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "heads": self.heads, "residual": self.residual}
