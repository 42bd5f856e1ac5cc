"""The sparse product that the graph layers share."""

from typing import Any

import tensorflow as tf

from kerasforecast.layers.precision import widened

# From 32 columns on, TensorFlow's CPU kernel takes a path that costs several times as much a column.
_FAST_COLUMNS = 31


def sparse_product(matrix: tf.SparseTensor, x: Any) -> Any:
    """`matrix @ x`, for `x` of shape [nodes, columns]."""
    columns = x.shape[-1]
    count = -(-columns // _FAST_COLUMNS)
    parts = tf.split(widened(x), [(columns + part) // count for part in range(count)], axis=1)
    products = [tf.sparse.sparse_dense_matmul(tf.cast(matrix, part.dtype), part) for part in parts]
    return tf.cast(tf.concat(products, axis=1), x.dtype)
