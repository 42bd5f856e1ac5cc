"""Scaling for node features."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class FeatureScale(FullPrecisionLayer):
    """`(f(clip(x, low, high)) - mean) * gain`, with a value of each for every column.

    With `knee`, `f(x) = log(1 + x / knee)`, which pulls in heavy tails; otherwise `f(x) = x`. `low`
    and `high` are optional. Takes and returns [nodes, features].
    """

    def __init__(
        self,
        mean: Sequence[float],
        gain: Sequence[float],
        knee: Sequence[float] | None = None,
        low: Sequence[float] | None = None,
        high: Sequence[float] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.mean, self.gain, self.knee, self.low, self.high = mean, gain, knee, low, high

    def call(self, x: Any) -> Any:
        def row(values: Any) -> Any:
            return ops.convert_to_tensor(list(values), self.compute_dtype)

        if self.low is not None:
            x = ops.maximum(x, row(self.low))
        if self.high is not None:
            x = ops.minimum(x, row(self.high))
        if self.knee is not None:
            x = ops.log1p(x / row(self.knee))
        return (x - row(self.mean)) * row(self.gain)

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def get_config(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("mean", "gain", "knee", "low", "high")}
        return {**super().get_config(), **own}
