"""Padded edge lists, joined into one graph."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.checks import require


def batch_edges(pairs: Any, nodes: Any) -> tuple[Any, Any]:
    """Where [batch, edges, 2] holds real edges, and those edges with nodes numbered across the batch."""
    padding = tf.reduce_all(tf.equal(pairs, -1), axis=-1)
    inside = tf.reduce_all((pairs >= 0) & (pairs < nodes), axis=-1)
    # Unchecked, an index past the end would quietly reach into the next sample.
    message = "An edge must join two nodes of its own sample, or be (-1, -1) as padding. Nodes in a sample:"
    places = tf.cast(tf.where(require(padding | inside, inside, message, nodes)), tf.int32)
    return places, tf.gather_nd(pairs, places) + places[:, :1] * nodes


@keras.saving.register_keras_serializable("kerasforecast")
class OpenEdges(keras.layers.Layer):
    """A graph for each step of each sample (section 4.2 of Zhang, Peng and Xue, 2024).

    An edge is open in a step if its source is sending and its target is receiving.

    Takes `[pairs, distance, sending, receiving]`:
        pairs               int32 [batch, edges, 2] rows of (source, target); (-1, -1) is padding
        distance            [batch, edges]
        sending, receiving  0 or 1, [batch, nodes, steps]

    Returns `[edges, distance]`, of shapes [open, 2] and [open]. Nodes are numbered as the rows of a
    [batch, nodes, steps, features] tensor are once its first three axes are flattened.
    """

    def call(self, inputs: Any) -> Any:
        pairs, distance, sending, receiving = inputs
        steps = sending.shape[-1]
        places, edges = batch_edges(pairs, tf.shape(sending)[1])
        sends = tf.gather(tf.reshape(sending, [-1, steps]), edges[:, 0])
        receives = tf.gather(tf.reshape(receiving, [-1, steps]), edges[:, 1])
        edge, step = tf.unstack(tf.cast(tf.where(sends * receives > 0), tf.int32), 2, axis=1)
        return [
            tf.gather(edges, edge) * steps + step[:, None],
            tf.gather(tf.gather_nd(distance, places), edge),
        ]

    def compute_output_spec(self, inputs: Any) -> Any:
        return [keras.KerasTensor((None, 2), "int32"), keras.KerasTensor((None,), self.compute_dtype)]
