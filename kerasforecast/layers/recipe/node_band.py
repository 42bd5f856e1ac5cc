"""A band round each node's score."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class NodeBand(FullPrecisionLayer):
    """`score + width * (0, -below, above)`, where `width = exp(clip(x @ slopes, *bounds))`.

    Takes `[score, x]`, [nodes, 1] and [nodes, features]. Returns [nodes, 3].
    """

    def __init__(
        self, slopes: Sequence[float], bounds: Sequence[float], below: float, above: float, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.slopes, self.bounds, self.below, self.above = slopes, bounds, below, above

    def call(self, inputs: Any) -> Any:
        score, x = inputs
        slopes = ops.convert_to_tensor(list(self.slopes), self.compute_dtype)
        width = ops.exp(ops.clip(ops.matmul(x, slopes[:, None]), *self.bounds))
        return score + width * ops.convert_to_tensor([0, -self.below, self.above], self.compute_dtype)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None, int]:
        return (input_shape[0][0], 3)

    def get_config(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("slopes", "bounds", "below", "above")}
        return {**super().get_config(), **own}
