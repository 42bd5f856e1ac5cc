"""Regression trees, inside a saved model."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class Forest(FullPrecisionLayer):
    """The sum, over `trees` trees, of the value of the leaf that a node ends on.

    A tree has `size` rows of (column, number, left, right), and starts at row 0. It goes left where
    `x[column] <= number`. A leaf leads to itself, and its number is its value. No path has over `depth`
    steps. The weights are set from a fit, and none is trained.

    Takes [nodes, features] and returns [nodes, 1].
    """

    def __init__(self, trees: int, size: int, depth: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.trees, self.size, self.depth = trees, size, depth

    def build(self, input_shape: Any) -> None:
        self.table = self.add_weight((self.trees, self.size, 4), "zeros", trainable=False, name="table")

    def call(self, x: Any) -> Any:
        cells, starts = tf.reshape(x, [-1]), tf.range(tf.shape(x)[0]) * x.shape[-1]

        def add_tree(total: Any, tree: Any) -> Any:  # one at a time, so that memory is that of a column
            columns, numbers = tf.cast(tree[:, 0], "int32"), tree[:, 1]
            children = tf.reshape(tf.cast(tree[:, 2:], "int32"), [-1])

            def step(row: Any) -> Any:
                right = tf.gather(cells, starts + tf.gather(columns, row)) > tf.gather(numbers, row)
                return [tf.gather(children, 2 * row + tf.cast(right, "int32"))]

            (leaf,) = tf.while_loop(lambda _: True, step, [starts * 0], maximum_iterations=self.depth)
            return total + tf.gather(numbers, leaf)[:, None]

        return tf.foldl(add_tree, tf.convert_to_tensor(self.table), x[:, :1] * 0, parallel_iterations=1)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0], 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "trees": self.trees, "size": self.size, "depth": self.depth}
