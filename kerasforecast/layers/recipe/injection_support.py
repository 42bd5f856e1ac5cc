"""Injection, lagged and summed along edges."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.checks import require
from kerasforecast.layers.graph.open_edges import batch_edges
from kerasforecast.layers.precision import FullPrecisionLayer

TIME_CONSTANTS = (0.25, 1.0, 2.0, 4.0, 8.0)  # in steps
NEW_EDGE_LAG = 2  # which of them an edge that has no gains of its own is given
LEAST_BASE = 0.1


def lagged(rates: Any) -> Any:
    """[rows, steps] through each first-order lag, settled at the first step: [rows, lags, steps]."""
    kept = np.exp(-1 / np.array(TIME_CONSTANTS, "float32"))[:, None]
    steps = tf.range(rates.shape[-1], dtype=tf.float32)
    age = steps - steps[:, None, None]  # [from, 1, to]
    entering = tf.where(steps[:, None, None] > 0, 1 - kept, 1.0)
    response = tf.where(age >= 0, entering * kept ** tf.abs(age), 0.0)
    return tf.tensordot(rates, response, 1)


@keras.saving.register_keras_serializable("kerasforecast")
class InjectionSupport(FullPrecisionLayer):
    """The capacitance-resistance model (Yousef et al., 2006), in proportion to each node's usual rate.

        support_j(t) = 1 - explained_j + sum over edges i -> j and lags k of gain_ijk lag_k(rate_i)(t)

    Attention can only average its neighbours; this adds them up. Gains are never negative. Each of
    the `known_edges` has its own, and any other edge has `new_gain * exp(-distance)`.

    Takes `[rates, pairs, edge_id, distance]`: [batch, nodes, steps]; int32 [batch, edges, 2] with
    (-1, -1) as padding; int32 [batch, edges] with -1 for a new edge; and [batch, edges].
    Returns [batch, nodes, steps], above zero.
    """

    def __init__(self, known_edges: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.known_edges = known_edges

    def build(self, input_shape: Any) -> None:
        def weight(name: str, *shape: int) -> Any:
            return self.add_weight(name=name, shape=shape, initializer="zeros", constraint="non_neg")

        self.gain = weight("gain", self.known_edges, len(TIME_CONSTANTS))
        self.explained = weight("explained", self.known_edges)  # the target's, repeated on each of its edges
        self.new_gain = weight("new_gain", 1)

    def edge_gains(self, edge_id: Any, distance: Any) -> Any:
        """[edges, lags], from flat ids and distances."""
        own = tf.gather(tf.pad(self.gain, [[1, 0], [0, 0]]), edge_id + 1)
        new = tf.where(edge_id < 0, self.new_gain * tf.exp(-distance), 0.0)
        return own + new[:, None] * tf.one_hot(NEW_EDGE_LAG, len(TIME_CONSTANTS))

    def call(self, inputs: Any) -> Any:
        rates, pairs, edge_id, distance = inputs
        flat = tf.reshape(rates, [-1, rates.shape[-1]])
        places, edges = batch_edges(pairs, tf.shape(rates)[1])
        known = (edge_id >= -1) & (edge_id < self.known_edges)
        message = f"An edge's id must be below {self.known_edges}, or -1 for a new edge."
        edge_id = tf.gather_nd(require(known, edge_id, message), places)
        gains = self.edge_gains(edge_id, tf.gather_nd(distance, places))
        arriving = tf.reduce_sum(gains[..., None] * tf.gather(lagged(flat), edges[:, 0]), axis=1)
        summed = tf.math.unsorted_segment_sum(arriving, edges[:, 1], tf.shape(flat)[0])
        explained = tf.gather(tf.pad(self.explained, [[1, 0]]), edge_id + 1)
        explained = tf.math.unsorted_segment_max(explained, edges[:, 1], tf.shape(flat)[0])
        base = tf.clip_by_value(1 - explained, LEAST_BASE, 1.0)
        return tf.reshape(base[:, None] + summed, tf.shape(rates))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape[0]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "known_edges": self.known_edges}
