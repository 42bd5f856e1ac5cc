"""Full-graph training through Keras's own loop."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from scipy.sparse import block_diag

from kerasforecast.influence.data import Networks


class NodeTrainer(keras.Model):
    """Holds the graph, so that a batch is just the numbers of the nodes whose values are wanted."""

    def __init__(self, core: keras.Model, data: Networks, features: Any) -> None:
        super().__init__(name="trainer")
        self.core = core
        tensors = {"features": features, "graph": tf.constant(data.graph_of)}
        tensors = {name: tensors[name] if name in tensors else _joined(data, name) for name in core.input}
        self._graph = lambda: tensors  # out of sight of Keras, which would track and copy a dict
        self.built = True

    def call(self, nodes: Any, training: bool = False) -> Any:
        return tf.gather(self.core(self._graph(), training=training), nodes)


def one_batch(nodes: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> tf.data.Dataset:
    batch = nodes.astype(np.int32), targets[:, None].astype(np.float32), weights.astype(np.float32)
    return tf.data.Dataset.from_tensors(batch)


def _joined(data: Networks, operator: str) -> tf.SparseTensor:
    matrix = block_diag([getattr(network, operator) for network in data.members], format="coo")
    indices = np.column_stack(matrix.coords).astype(np.int64)
    return tf.SparseTensor(indices, matrix.data.astype(np.float32), matrix.shape)
