"""How like the training graphs another graph is."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

_SLACK = 0.01  # added to each variance, so that features which moved in step may part a little


@keras.saving.register_keras_serializable("kerasforecast")
class GraphFamiliarity(FullPrecisionLayer):
    """`min(1, 1 / novelty)²` for each node's graph, to multiply a learned correction by.

    A graph's novelty is the mean squared Mahalanobis distance of its nodes from the training nodes,
    in units that `adapt` sets. Nodes whose feature in `column` is 0 take no correction and are not counted.

    Takes `[scaled, features, graph]`: centred and unscaled [nodes, features], and integer [nodes].
    Returns [nodes, 1].
    """

    def __init__(self, column: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.column = column

    def build(self, input_shape: Any) -> None:
        shape = (input_shape[0][-1],) * 2
        self.whitening = self.add_weight(name="whitening", shape=shape, initializer="zeros", trainable=False)

    def adapt(self, inputs: Any, fitted: np.ndarray) -> None:
        """The unit is three times the novelty of the nodes `fitted`, or more if a given graph needs it."""
        self.build([inputs[0].shape])
        rows = np.asarray(inputs[0], float)[fitted]
        variances, axes = np.linalg.eigh(rows.T @ rows / max(1, len(rows)))
        whitening = axes / np.sqrt(variances + _SLACK)
        self.whitening.assign(whitening)
        usual = np.sum(variances / (variances + _SLACK))
        self.whitening.assign(whitening / np.sqrt(max(3 * usual, 1.5 * np.max(self._novelty(*inputs)), 1)))

    def call(self, inputs: Any) -> Any:
        return tf.gather(tf.maximum(self._novelty(*inputs), 1.0) ** -2, inputs[2])[:, None]

    def _novelty(self, scaled: Any, features: Any, graph: Any) -> Any:
        counted = tf.cast(features[:, self.column] > 0, scaled.dtype)
        distances = tf.reduce_sum(tf.square(tf.matmul(scaled, self.whitening)), axis=1)
        graphs = tf.reduce_max(graph) + 1
        total = tf.math.unsorted_segment_sum(distances * counted, graph, graphs)
        return total / tf.maximum(tf.math.unsorted_segment_sum(counted, graph, graphs), 1.0)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0][0], 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "column": self.column}
