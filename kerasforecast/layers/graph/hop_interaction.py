"""The body of HopGNN."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops


@keras.saving.register_keras_serializable("kerasforecast")
class HopInteraction(keras.layers.Layer):
    """Self-attention across each node's own hops (Chen et al., 2023).

        H = hops W + E                          a shared linear layer, and an embedding for each hop
        H = LayerNorm(H + Attention(H, H))      `rounds` times
        Z = the mean of H over hops

    Takes [nodes, hops, features], as `HopFeatures` gives it, and returns [nodes, units].

    Args:
        units: the width of H.
        heads: attention heads, which share `units` between them.
        rounds: how many times the hops attend to one another.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import HopInteraction
        >>> HopInteraction(4, heads=2, rounds=1)(tf.ones((3, 6, 2))).shape
        TensorShape([3, 4])
    """

    def __init__(self, units: int, heads: int = 4, rounds: int = 2, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.heads = heads
        self.rounds = rounds
        self.encoder = layers.Dense(units, dtype=self.dtype_policy)
        self.attentions = [
            layers.MultiHeadAttention(heads, max(1, units // heads), dtype=self.dtype_policy)
            for _ in range(rounds)
        ]
        self.norms = [layers.LayerNormalization(dtype=self.dtype_policy) for _ in range(rounds)]

    def build(self, input_shape: Any) -> None:
        shape = (*input_shape[:2], self.units)
        self.embedding = self.add_weight(name="embedding", shape=shape[1:], initializer="random_normal")
        self.encoder.build(input_shape)
        for attention, norm in zip(self.attentions, self.norms, strict=True):
            attention.build(shape, shape)
            norm.build(shape)

    def call(self, hops: Any) -> Any:
        hidden = self.encoder(hops) + self.embedding
        for attention, norm in zip(self.attentions, self.norms, strict=True):
            hidden = norm(hidden + _self_attention(attention, hidden))
        return ops.mean(hidden, axis=1)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0], self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units, "heads": self.heads, "rounds": self.rounds}


def _self_attention(layer: layers.MultiHeadAttention, x: Any) -> Any:
    """`layer(x, x)` in plain matrix products, as its einsums are slow on many short sequences."""
    hops, units = x.shape[1:]
    heads, size = layer.num_heads, layer.key_dim

    def dense(part: layers.EinsumDense, rows: Any) -> Any:
        return tf.matmul(rows, ops.reshape(part.kernel, (rows.shape[1], -1))) + ops.reshape(part.bias, (-1,))

    query, key, value = (
        tf.transpose(
            tf.reshape(dense(part, tf.reshape(x, [-1, units])), [-1, hops, heads, size]), [0, 2, 1, 3]
        )
        for part in (layer.query_dense, layer.key_dense, layer.value_dense)
    )
    mixed = tf.matmul(tf.nn.softmax(tf.matmul(query, key, transpose_b=True) / size**0.5), value)
    joined = tf.reshape(tf.transpose(mixed, [0, 2, 1, 3]), [-1, heads * size])
    return tf.reshape(dense(layer.output_dense, joined), [-1, hops, units])
