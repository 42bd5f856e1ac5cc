"""The input of HopGNN."""

from typing import Any

import keras
from keras import ops

from kerasforecast.layers.graph.sparse_product import sparse_product


@keras.saving.register_keras_serializable("kerasforecast")
class HopFeatures(keras.layers.Layer):
    """`[X, ÂX, ..., Â^hops X]` (Chen et al., 2023). It has no weights.

    Takes `[x, operator]`, [nodes, features] and sparse [nodes, nodes]. Returns [nodes, hops + 1, features].
    """

    def __init__(self, hops: int = 5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.hops = hops

    def call(self, inputs: Any) -> Any:
        x, operator = inputs
        powers = [x]
        for _ in range(self.hops):
            powers.append(sparse_product(operator, powers[-1]))
        return ops.stack(powers, axis=1)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int, int]:
        return (input_shape[0][0], self.hops + 1, input_shape[0][1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "hops": self.hops}
