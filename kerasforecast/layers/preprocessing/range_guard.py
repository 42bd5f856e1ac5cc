from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class RangeGuard(FullPrecisionLayer):
    """Keeps what a model sees within what it was trained on.

        levels  = clip(x, low, high), or 0 for a channel whose level is not `usable`
        changes = clip(x - x_last, -reach, reach) / change

    The weights are set from the training data, not trained.
    Input: `[batch, steps, channels]`. Outputs: two of that shape.
    """

    STATISTICS = ("low", "high", "reach", "change", "usable")

    def build(self, input_shape: tuple) -> None:
        shape = len(self.STATISTICS), input_shape[-1]
        self.statistics = self.add_weight(shape, "ones", trainable=False, name="statistics")

    def call(self, inputs: Any) -> tuple[Any, Any]:
        low, high, reach, change, usable = ops.unstack(self.statistics)
        levels = ops.minimum(ops.maximum(inputs, low), high) * usable
        return levels, ops.minimum(ops.maximum(inputs - inputs[:, -1:], -reach), reach) / change

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape, input_shape
