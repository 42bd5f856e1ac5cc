"""How well connected each node is."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import widened


@keras.saving.register_keras_serializable("kerasforecast")
class DegreeCentrality(keras.layers.Layer):
    """Equations 10 to 12 of Zhang, Peng and Xue (2024), with self-loops left out.

        C(i) = (in-degree + out-degree) / (n - 1)

    Takes `[present, edges]`. `present` is 0 or 1, [batch, nodes] or [batch, nodes, steps]; `n` counts
    the nodes present in one step of one sample. `edges` is [edges, 2], with nodes numbered as the
    entries of the flattened `present`. Returns the shape of `present` with a last axis of 1.

    Args:
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import DegreeCentrality
        >>> star = tf.constant([[0, 1], [0, 2]])
        >>> DegreeCentrality()([tf.ones((1, 3)), star]).numpy().tolist()
        [[[1.0], [0.5], [0.5]]]
    """

    def call(self, inputs: Any) -> Any:
        present, edges = widened(inputs[0]), inputs[1]
        counts = tf.cast(tf.not_equal(edges, edges[:, ::-1]), present.dtype)
        degree = tf.reshape(tf.math.unsorted_segment_sum(counts, edges, tf.size(present)), tf.shape(present))
        others = tf.reduce_sum(present, axis=1, keepdims=True) - 1
        return tf.cast(degree / tf.maximum(others, 1), self.compute_dtype)[..., None]

    def compute_output_shape(self, input_shape: Any) -> Any:
        return (*input_shape[0], 1)
