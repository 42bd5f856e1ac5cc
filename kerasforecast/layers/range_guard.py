from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("kerasforecast")
class RangeGuard(keras.layers.Layer):
    """Keeps what a model sees within what it was trained on, and says how familiar a window is.

        levels      = clip(x, low, high), or 0 for a channel whose level is not `usable`
        changes     = clip(x - x_last, -reach, reach) / change
        familiarity = exp(-(excess / tolerance)^2)

    `excess` is the furthest that a usable channel's mean over the window lies outside the range of
    such means in training. The weights are set from the training data, not trained.
    Input: `[batch, steps, channels]`. Outputs: two of that shape, and `[batch, 1, 1]`.
    """

    STATISTICS = ("low", "high", "mean_low", "mean_high", "reach", "change", "usable")

    def __init__(self, tolerance: float = 0.5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tolerance = tolerance

    def build(self, input_shape: tuple) -> None:
        shape = len(self.STATISTICS), input_shape[-1]
        self.statistics = self.add_weight(shape, "ones", trainable=False, name="statistics")

    def call(self, inputs: Any) -> tuple[Any, Any, Any]:
        low, high, mean_low, mean_high, reach, change, usable = ops.unstack(self.statistics)
        levels = ops.minimum(ops.maximum(inputs, low), high) * usable
        changes = ops.minimum(ops.maximum(inputs - inputs[:, -1:], -reach), reach) / change
        mean = ops.mean(inputs, 1, keepdims=True)
        excess = ops.max(ops.relu(ops.maximum(mean - mean_high, mean_low - mean)) * usable, -1, keepdims=True)
        return levels, changes, ops.exp(-ops.square(excess / self.tolerance))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape, input_shape, (input_shape[0], 1, 1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "tolerance": self.tolerance}
