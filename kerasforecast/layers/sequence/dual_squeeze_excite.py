from typing import Any

import keras
from keras import ops

from kerasforecast.layers.sequence.squeeze_excite import SqueezeExcite


@keras.saving.register_keras_serializable("kerasforecast")
class DualSqueezeExcite(SqueezeExcite):
    """Squeeze-and-excitation with a second branch on each channel's peak (Zhang and Wang, 2023).

        output = U * sigmoid(f(mean(U)) + g(max(U))),    f and g: dense, ReLU, dense

    Its inputs and their shapes are those of `SqueezeExcite`.

    Args:
        ratio: how many times narrower than the input the hidden layers are.
        shared: use one pair of dense layers for both f and g.
        return_gates: also return the weights, `[batch, channels]`.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import DualSqueezeExcite
        >>> DualSqueezeExcite(ratio=2)(tf.ones((1, 6, 4))).shape
        TensorShape([1, 6, 4])
    """

    def __init__(
        self, ratio: int = 4, shared: bool = False, return_gates: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(ratio, return_gates, **kwargs)
        self.shared = shared

    def build(self, inputs_shape: tuple) -> None:
        super().build(inputs_shape)
        self.max_branch = [] if self.shared else self._branch(inputs_shape[-1], "max")

    def _logits(self, inputs: Any, present: Any, axes: tuple[int, ...]) -> Any:
        counted = inputs
        if present is not None:
            counted = ops.where(present > 0, inputs, ops.min(inputs, axes, keepdims=True))
        squeeze, excite = self.max_branch or self.mean_branch
        return super()._logits(inputs, present, axes) + excite(squeeze(ops.max(counted, axes)))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "shared": self.shared}
