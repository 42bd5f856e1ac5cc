"""The sparse product that the graph layers share."""

from typing import Any

import tensorflow as tf

# From 32 columns on, TensorFlow's CPU kernel takes a path that costs several times as much a column.
_FAST_COLUMNS = 31


def sparse_product(matrix: tf.SparseTensor, x: Any) -> Any:
    """`matrix @ x`, for `x` of shape [nodes, columns]."""
    columns = x.shape[-1]
    count = -(-columns // _FAST_COLUMNS)
    parts = tf.split(x, [(columns + part) // count for part in range(count)], axis=1)
    products = [tf.sparse.sparse_dense_matmul(matrix, part) for part in parts]
    return tf.concat(products, axis=1)
