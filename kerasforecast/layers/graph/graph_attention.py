"""Spektral's graph attention on Keras 3, with an optional distance term."""

from typing import Any

import keras
import tensorflow as tf
from spektral.layers import GATConv

from kerasforecast.layers.precision import widened


@keras.saving.register_keras_serializable("kerasforecast")
class GraphAttention(GATConv):
    """Graph attention (Veličković et al., 2018; equations 1 and 2 of Zhang, Peng and Xue, 2024).

        e_ij = LeakyReLU(a · [W h_j ; W h_i]) + c d_ij      for each edge i -> j, and for i = j with d = 0
        h'_j = activation(sum_i softmax_i(e_ij) W h_i + b)

    Takes `[x, edges]` or `[x, edges, distance]`:
        x         [nodes, features]
        edges     integer [edges, 2] rows of (source, target), or a sparse [nodes, nodes] whose
                  entry (i, j) sends i to j. Dense matrices are refused: Spektral reads them the other way.
        distance  [edges]. `c` is learned for each head and starts at zero.

    Returns [nodes, attn_heads * channels], or [nodes, channels] if `concat_heads` is off. Without
    distances this is the output of Spektral's `GATConv`.

    Args:
        channels: the width of each head.
        attn_heads: how many heads.
        dropout_rate: the share of attention weights that is dropped in training.
        **kwargs: those of `GATConv`, such as `activation`, `concat_heads` and `add_self_loops`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import GraphAttention
        >>> edges = tf.constant([[0, 1], [2, 1]])
        >>> GraphAttention(4, attn_heads=2)([tf.ones((3, 5)), edges]).shape
        TensorShape([3, 8])
    """

    def __init__(self, channels: int, attn_heads: int = 1, dropout_rate: float = 0.0, **kwargs: Any) -> None:
        if kwargs.get("return_attn_coef"):
            raise ValueError("GraphAttention does not return its attention coefficients.")
        super().__init__(channels, attn_heads, dropout_rate=dropout_rate, **kwargs)
        del self.call  # Spektral wraps it in a check that would turn an edge list into floats.
        self.supports_masking = False

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self.dropout.dtype_policy = self.dtype_policy
        if len(input_shape) == 3:
            self.distance_kernel = self.add_weight(
                name="distance_kernel", shape=[self.attn_heads], initializer="zeros"
            )

    def call(self, inputs: Any, training: bool = False) -> Any:
        x, edges, *distance = inputs
        if isinstance(edges, tf.SparseTensor):
            edges = edges.indices
        elif not edges.dtype.is_integer:
            raise ValueError(
                f"Expected an integer edge list or a sparse matrix, got dense {edges.dtype.name}."
            )
        heads = self._attend(x, edges[:, 0], edges[:, 1], distance[0] if distance else None, training)
        heads = tf.cast(heads, x.dtype)
        output = tf.reshape(heads, [-1, self.output_dim]) if self.concat_heads else tf.reduce_mean(heads, 1)
        return self.activation(output + self.bias if self.use_bias else output)

    def _attend(self, x: Any, sources: Any, targets: Any, distance: Any, training: bool) -> Any:
        nodes = tf.shape(x)[0]
        kernel = tf.convert_to_tensor(self.kernel)
        values = tf.matmul(x, tf.reshape(kernel, [-1, self.attn_heads * self.channels]))
        values = tf.reshape(values, [-1, self.attn_heads, self.channels])
        # Folding `a` into W first leaves one thin matrix product for each end of an edge.
        as_target = tf.matmul(x, tf.reduce_sum(kernel * tf.transpose(self.attn_kernel_self), -1))
        as_source = tf.matmul(x, tf.reduce_sum(kernel * tf.transpose(self.attn_kernel_neighs), -1))
        values, as_target, as_source = map(widened, (values, as_target, as_source))

        logits = tf.nn.leaky_relu(tf.gather(as_target, targets) + tf.gather(as_source, sources), 0.2)
        if distance is not None:
            logits += widened(distance[:, None] * self.distance_kernel)
        peak = tf.math.unsorted_segment_max(logits, targets, nodes)
        if self.add_self_loops:
            # Each node's loop is a term of its own, which saves gathering and sorting the loops as edges.
            own_logits = tf.nn.leaky_relu(as_target + as_source, 0.2)
            peak = tf.maximum(peak, own_logits)
        peak = tf.stop_gradient(peak)
        weights = tf.exp(logits - tf.gather(peak, targets))
        own = tf.zeros_like(as_target)
        if self.add_self_loops:
            weights *= tf.cast(tf.not_equal(sources, targets), weights.dtype)[:, None]
            own = tf.exp(own_logits - peak)
        total = own + tf.math.unsorted_segment_sum(weights, targets, nodes)

        weights = widened(self.dropout(weights / tf.gather(total, targets), training=training))
        own = widened(self.dropout(tf.math.divide_no_nan(own, total), training=training))
        messages = weights[..., None] * tf.gather(values, sources)
        return own[..., None] * values + tf.math.unsorted_segment_sum(messages, targets, nodes)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0][0], self.output_dim)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "add_self_loops": self.add_self_loops}
