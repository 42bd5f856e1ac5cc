"""Full-graph training through Keras's own loop."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from scipy.sparse import block_diag, coo_array, csr_array

from kerasforecast.influence.data import GraphSet
from kerasforecast.layers.graph.graph_filter import GraphFilter


class NodeTrainer(keras.Model):
    """Holds the graph, so that a batch is just the numbers of the nodes whose values are wanted."""

    def __init__(self, core: keras.Model, data: GraphSet, features: Any) -> None:
        super().__init__(name="trainer")
        tensors = {"features": features, "graph": tf.constant(data.graph_of)}
        tensors = {
            name: tensors[name] if name in tensors else joined_operator(data, name) for name in core.input
        }
        self.core = keras.models.clone_model(
            core,
            core.input,  # new inputs would not be sparse
            clone_function=lambda layer: (
                _Fixed(layer, tensors["edges"]) if isinstance(layer, GraphFilter) else layer
            ),
        )
        self._graph = lambda: tensors  # out of sight of Keras, which would track and copy a dict
        self.built = True

    def call(self, nodes: Any, training: bool = False) -> Any:
        return tf.gather(self.core(self._graph(), training=training), nodes)


class _Fixed(keras.layers.Layer):
    """Stands in for a filter: the graph never changes in training, so its operator is worked out once."""

    def __init__(self, layer: GraphFilter, edges: tf.SparseTensor) -> None:
        super().__init__()
        entries = layer(edges)
        values = tf.cast(entries.values, "float32").numpy()  # SciPy has no bfloat16
        matrix = csr_array((values, entries.indices.numpy().T), shape=edges.shape)  # adds up repeats
        self.operator = tf.cast(_sparse(matrix.tocoo()), entries.dtype)

    def call(self, edges: Any) -> Any:
        return self.operator

    def compute_output_spec(self, edges: Any) -> keras.KerasTensor:
        return keras.KerasTensor(edges.shape, edges.dtype, sparse=True)


def one_batch(nodes: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tf.data.Dataset:
    batch = nodes.astype(np.int32), targets[:, None].astype(np.float32), weights.astype(np.float32)
    return tf.data.Dataset.from_tensors(batch)


def joined_operator(data: GraphSet, operator: str) -> tf.SparseTensor:
    return _sparse(block_diag([getattr(network, operator) for network in data.members], format="coo"))


def _sparse(matrix: coo_array) -> tf.SparseTensor:
    indices = np.column_stack(matrix.coords).astype(np.int64)
    return tf.SparseTensor(indices, matrix.data.astype(np.float32), matrix.shape)
