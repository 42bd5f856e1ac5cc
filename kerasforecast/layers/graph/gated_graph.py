"""Spektral's gated graph convolution, on edge lists."""

from typing import Any

import keras
import tensorflow as tf
from spektral.layers import GatedGraphConv

from kerasforecast.layers.graph.spektral_convolutions import WideMessages


@keras.saving.register_keras_serializable("kerasforecast")
class GatedGraph(WideMessages, GatedGraphConv):
    """The gated graph network, GGNN (Li et al., 2016). `n_layers` times over:

        h_j = GRU(sum of W h_i over the edges i -> j, h_j)

    Takes `[x, edges]`. `x` is [..., features], with at most `channels` features, and every row of
    it is a node; `edges` is [edges, 2] (source, target). Returns [..., channels].
    """

    def build(self, input_shape: Any) -> None:
        super().build(input_shape)
        self.rnn.dtype_policy = self.dtype_policy
        self.rnn.build((None, self.channels))  # Otherwise a saved model has nowhere to load its weights.

    def call(self, inputs: Any) -> Any:
        x, edges = inputs
        nodes = tf.reshape(x, [-1, x.shape[-1]])
        count = tf.shape(nodes, tf.int64)[0]
        adjacency = tf.SparseTensor(tf.cast(edges, tf.int64), tf.ones(tf.shape(edges)[:1]), [count, count])
        output = super().call([nodes, adjacency])
        # Spektral keeps these tensors on the layer, where they would outlive the graph that they belong to.
        del self.n_nodes, self.index_sources, self.index_targets
        return tf.reshape(output, tf.concat([tf.shape(x)[:-1], [self.channels]], 0))

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[0][:-1], self.channels)
