"""The operators of GCN and ChebNet, computed from the edges inside the model."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class GraphFilter(FullPrecisionLayer):
    """A normalised operator, of one of two kinds.

        "gcn"        D^-½ (B + I) D^-½     (Kipf and Welling, 2017)
        "chebyshev"  -D^-½ B D^-½          (Defferrard et al., 2016, with a top eigenvalue of 2)

    `B = A + Aᵀ`, since both methods need a symmetric matrix, and D holds the row sums of the matrix
    beside it. Takes and returns a sparse [nodes, nodes].
    """

    def __init__(self, kind: str = "gcn", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if kind not in ("gcn", "chebyshev"):
            raise ValueError(f"The filter's kind is 'gcn' or 'chebyshev', not {kind!r}.")
        self.kind = kind

    def call(self, a: Any) -> Any:
        nodes = a.dense_shape[0]
        indices, values = [a.indices, tf.reverse(a.indices, [1])], [a.values, a.values]
        if self.kind == "gcn":
            indices.append(tf.tile(tf.range(nodes)[:, None], [1, 2]))
            values.append(tf.ones([nodes], a.dtype))
        pairs, entries = tf.concat(indices, 0), tf.concat(values, 0)
        degree = tf.math.unsorted_segment_sum(entries, pairs[:, 0], nodes)
        entries *= tf.math.rsqrt(tf.gather(degree, pairs[:, 0]) * tf.gather(degree, pairs[:, 1]))
        return tf.SparseTensor(pairs, entries if self.kind == "gcn" else -entries, a.dense_shape)

    def compute_output_spec(self, a: Any) -> keras.KerasTensor:
        return keras.KerasTensor(a.shape, a.dtype, sparse=True)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "kind": self.kind}
