"""The prediction of a kernel regression, inside a saved model."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

BLOCK = 50  # centres at a time, so that memory does not grow with their number


@keras.saving.register_keras_serializable("kerasforecast")
class KernelSum(FullPrecisionLayer):
    """The sum over centres of `height * exp(-|x * stretch - centre|)`.

    `centres` is [blocks, BLOCK, features] and `heights` [blocks, BLOCK]. The weights are set from a fit,
    and none is trained. Takes [nodes, features] and returns [nodes, 1].
    """

    def __init__(self, blocks: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.blocks = blocks

    def build(self, input_shape: Any) -> None:
        features, count = input_shape[-1], (self.blocks, BLOCK)
        shapes = {"stretch": (features,), "centres": (*count, features), "heights": count}
        self.stretch, self.centres, self.heights = (
            self.add_weight(shape, "zeros", trainable=False, name=name) for name, shape in shapes.items()
        )

    def call(self, x: Any) -> Any:
        # In float32, the root of a squared distance near 0 would be mostly rounding error.
        points = tf.cast(x * self.stretch, "float64")
        lengths = tf.reduce_sum(points**2, axis=1, keepdims=True)

        def add_block(total: Any, block: Any) -> Any:
            centres, heights = block
            products = tf.matmul(points, centres, transpose_b=True)
            squares = lengths + tf.reduce_sum(centres**2, axis=1) - 2 * products
            return total + tf.matmul(tf.exp(-tf.sqrt(tf.nn.relu(squares))), heights[:, None])

        blocks = tf.cast(self.centres, "float64"), tf.cast(self.heights, "float64")
        return tf.cast(tf.foldl(add_block, blocks, tf.zeros_like(lengths), parallel_iterations=1), x.dtype)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0], 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "blocks": self.blocks}
