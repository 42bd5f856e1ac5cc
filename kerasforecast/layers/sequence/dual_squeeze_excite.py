from typing import Any

import keras
from keras import ops

from kerasforecast.layers.sequence.squeeze_excite import SqueezeExcite


@keras.saving.register_keras_serializable("kerasforecast")
class DualSqueezeExcite(SqueezeExcite):
    """Squeeze-and-excitation with a second branch on each channel's peak (Zhang and Wang, 2023).

        output = U * sigmoid(f(mean(U)) + g(max(U))),    f and g: dense, ReLU, dense

    Shapes and the other arguments are those of `SqueezeExcite`.

    Args:
        shared: use one pair of dense layers for both f and g.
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
