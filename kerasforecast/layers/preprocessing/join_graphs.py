"""From a padded batch of graphs to one disjoint graph, and back."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.checks import require
from kerasforecast.layers.precision import FullPrecisionLayer

_PRIME = 1_000_003


def _counted(padded: Any, count: Any, name: str) -> Any:
    paired = tf.equal(tf.shape(count), tf.shape(padded)[:1])
    count = require(paired, count, f"Give one {name} for each graph.")
    within = (count >= 0) & (count <= tf.shape(padded)[1])
    return require(within, count, f"{name} must lie between 0 and the number of rows sent.")


def _kept(padded: Any, count: Any, name: str) -> Any:
    """Which rows of each graph are real. Padding may hold anything."""
    return tf.sequence_mask(_counted(padded, count, name), tf.shape(padded)[1])


@keras.saving.register_keras_serializable("kerasforecast")
class JoinNodes(FullPrecisionLayer):
    """Drops the padding of a batch of node features.

    Takes `[features, node_count]`, [batch, nodes, features] and [batch]. Returns all real nodes'
    features, [total, features], and the graph that each belongs to, [total].
    """

    def call(self, inputs: Any) -> Any:
        features, node_count = inputs
        places = tf.where(_kept(features, node_count, "node_count"))
        joined = tf.gather_nd(features, places)
        joined = require(tf.math.is_finite(joined), joined, "features must be finite numbers.")
        return joined, tf.cast(places[:, 0], "int32")

    def compute_output_spec(self, inputs: Any) -> Any:
        return keras.KerasTensor((None, inputs[0].shape[-1])), keras.KerasTensor((None,), "int32")


@keras.saving.register_keras_serializable("kerasforecast")
class JoinEdges(FullPrecisionLayer):
    """Makes one block-diagonal sparse matrix of a batch of edge lists.

    Takes `[edges, edge_count, node_count]`, and `weights` as a fourth if they are not all 1:
    [batch, edges, 2], [batch], [batch] and [batch, edges]. An end outside its own graph is an error,
    for it would reach into the next one.
    """

    def call(self, inputs: Any) -> Any:
        edges, edge_count, node_count, *weights = inputs
        places = tf.where(_kept(edges, edge_count, "edge count"))
        ends, graph = tf.gather_nd(edges, places), places[:, :1]
        inside = (ends >= 0) & (ends < tf.gather(node_count, graph))
        ends = require(inside, ends, "Each end of an edge must be a node number from 0 to node_count - 1.")
        ends += tf.gather(tf.cumsum(node_count, exclusive=True), graph)
        values = tf.gather_nd(weights[0], places) if weights else tf.ones(tf.shape(ends)[:1])
        values = require(tf.math.is_finite(values), values, "Weights must be finite numbers.")
        total = tf.cast(tf.reduce_sum(node_count), "int64")
        return tf.SparseTensor(tf.cast(ends, "int64"), values, [total, total])

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor((None, None), sparse=True)


@keras.saving.register_keras_serializable("kerasforecast")
class SplitNodes(FullPrecisionLayer):
    """Undoes `JoinNodes` for one value a node.

    Takes `[values, features, node_count]`, [total] and the inputs of `JoinNodes`. Returns
    [batch, nodes], with zeros as padding. If `capped`, no value exceeds its graph's node count, as
    no outbreak can.
    """

    def __init__(self, capped: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.capped = capped

    def call(self, inputs: Any) -> Any:
        values, features, node_count = inputs
        values = require(tf.math.is_finite(values), values, "The inputs are out of range.")
        shape = tf.shape(features, out_type=tf.int64)[:2]
        padded = tf.scatter_nd(tf.where(tf.sequence_mask(node_count, shape[1])), values, shape)
        return tf.minimum(padded, tf.cast(node_count, padded.dtype)[:, None]) if self.capped else padded

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor((None, None))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "capped": self.capped}


@keras.saving.register_keras_serializable("kerasforecast")
class CheckGraphs(FullPrecisionLayer):
    """Passes on `node_count`, from `[features, edges, edge_count, node_count]` as the joins take them.

    With `nodes` and `checksum` (see `edge_checksum`), any graph but that one is an error.
    """

    def __init__(self, nodes: int | None = None, checksum: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.nodes = nodes
        self.checksum = checksum

    def call(self, inputs: Any) -> Any:
        features, edges, edge_count, node_count = inputs
        paired = tf.equal(tf.shape(edge_count), tf.shape(node_count))
        node_count = require(paired, node_count, "Give both counts for each graph.")
        node_count = _counted(features, node_count, "node_count")
        if self.nodes is None:
            return node_count
        checksum = edge_checksum(edges, _kept(edges, edge_count, "edge count"))
        same = tf.equal(node_count, self.nodes) & tf.equal(checksum, self.checksum)
        return require(same, node_count, "This model can rank only the graph that it was trained on.")

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor((None,), "int32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "nodes": self.nodes, "checksum": self.checksum}


def edge_checksum(edges: Any, kept: Any = True) -> Any:
    """A number for each edge list [..., edges, 2] that does not depend on the order of its edges."""
    edges = tf.cast(edges, "int64")
    mixed = (edges[..., 0] * 7919 + edges[..., 1]) % _PRIME
    return tf.reduce_sum(mixed * mixed % _PRIME * tf.cast(kept, "int64"), axis=-1)
