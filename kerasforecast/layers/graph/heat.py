"""The heat module of Has-GNN."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.graph.sparse_product import sparse_product
from kerasforecast.layers.precision import widened


@keras.saving.register_keras_serializable("kerasforecast")
class Heat(keras.layers.Layer):
    """Each node's heat (Wu, Bu and Li, 2025, equation 8).

        Q = softmax(tanh(X Wc + bc) * tanh(X Wm + bm) * (A Wt + bt)) + Q0

    With `nodes`, Wt and Q0 have a row for each node, as in the paper, and the layer fits that one
    graph (or copies of it, one after another). Without, `A X Wt` stands for `A Wt` and all nodes
    share Q0, so it fits any graph.

    Takes `[x, a]` or `[x, a, graph]`:
        x      [nodes, features]
        a      sparse [nodes, nodes], whose entry (i, j) is the edge i -> j
        graph  integer [nodes]: each node's graph, to keep a softmax over nodes within it

    Returns [nodes, channels].

    Args:
        channels: the width of Q.
        nodes: how many nodes the one graph has; None for any graph.
        softmax_over: "channels" or "nodes".
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import Heat
        >>> a = tf.SparseTensor([[0, 1], [1, 2]], [1.0, 1.0], (3, 3))
        >>> Heat(channels=4)([tf.ones((3, 2)), a]).shape
        TensorShape([3, 4])
    """

    def __init__(
        self, channels: int = 8, nodes: int | None = None, softmax_over: str = "channels", **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if softmax_over not in ("channels", "nodes"):
            raise ValueError(f"The softmax runs over 'channels' or 'nodes', not {softmax_over!r}.")
        if softmax_over == "channels" and channels < 2:
            raise ValueError("A softmax over one channel is always 1. Use two channels or more.")
        self.channels = channels
        self.nodes = nodes
        self.softmax_over = softmax_over

    def build(self, input_shape: Any) -> None:
        def weight(name: str, *rows: int, initializer: str = "glorot_uniform") -> keras.Variable:
            return self.add_weight(name=name, shape=(*rows, self.channels), initializer=initializer)

        features = input_shape[0][-1]
        self.wc, self.bc = weight("wc", features), weight("bc", initializer="zeros")
        self.wm, self.bm = weight("wm", features), weight("bm", initializer="zeros")
        self.wt, self.bt = weight("wt", self.nodes or features), weight("bt", initializer="zeros")
        # An unlabelled node's Q0 never moves, so any other start would stay in its prediction as noise.
        self.q0 = weight("q0", self.nodes or 1, initializer="zeros")

    def call(self, inputs: Any) -> Any:
        x, a, *graph = inputs
        if self.nodes:
            copies = [tf.shape(x)[0] // self.nodes, 1]
            topology, initial = tf.tile(self.wt, copies), tf.tile(self.q0, copies)
        else:
            topology, initial = tf.matmul(x, self.wt), self.q0
        gates = tf.tanh(tf.matmul(x, self.wc) + self.bc) * tf.tanh(tf.matmul(x, self.wm) + self.bm)
        logits = gates * (sparse_product(a, topology) + self.bt)
        if self.softmax_over == "channels":
            return tf.nn.softmax(logits) + initial
        shares = (
            _softmax_within(widened(logits), graph[0]) if graph else tf.nn.softmax(widened(logits), axis=0)
        )
        return tf.cast(shares, x.dtype) + initial

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0][0], self.channels)

    def get_config(self) -> dict[str, Any]:
        own = {"channels": self.channels, "nodes": self.nodes, "softmax_over": self.softmax_over}
        return {**super().get_config(), **own}


def _softmax_within(logits: Any, graph: Any) -> Any:
    graphs = tf.reduce_max(graph) + 1
    peak = tf.stop_gradient(tf.math.unsorted_segment_max(logits, graph, graphs))
    weights = tf.exp(logits - tf.gather(peak, graph))
    return weights / tf.gather(tf.math.unsorted_segment_sum(weights, graph, graphs), graph)
