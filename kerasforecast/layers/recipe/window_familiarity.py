from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class WindowFamiliarity(FullPrecisionLayer):
    """How like the training data a window is, from 1 down to 0.

        distance    = |(mean over the latest steps - centre) W|
        familiarity = exp(-(max(0, distance - 1) / tolerance)^2)

    This is a Mahalanobis distance, so it also notices a sensor that is within its own range but no longer
    agrees with the others. It is taken over each of `spans`, and the largest counts. `centre` and W, which
    puts the edge of the training data at 1, are set, not trained.
    Input: `[batch, steps, channels]`. Output: `[batch, 1, 1]`. With `apart` and a diagonal W, each channel is
    judged alone: `[batch, 1, channels]`.
    """

    def __init__(
        self, spans: tuple[int, ...], tolerance: float = 0.3, apart: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.spans, self.tolerance, self.apart = tuple(spans), tolerance, apart

    def build(self, input_shape: tuple) -> None:
        spans, channels = len(self.spans), input_shape[-1]
        self.centre = self.add_weight((spans, channels), "zeros", trainable=False, name="centre")
        self.whiten = self.add_weight((spans, channels, channels), "zeros", trainable=False, name="whiten")

    def call(self, inputs: Any) -> Any:
        means = ops.stack([ops.mean(inputs[:, -span:], 1) for span in self.spans], 1)
        squares = ops.square(ops.einsum("bsc,scd->bsd", means - self.centre, self.whiten))
        squares = squares if self.apart else ops.sum(squares, -1, keepdims=True)
        excess = ops.relu(ops.sqrt(ops.max(squares, 1, keepdims=True)) - 1)
        return ops.exp(ops.square(excess) * -(self.tolerance**-2))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape[0], 1, input_shape[2] if self.apart else 1

    def get_config(self) -> dict[str, Any]:
        own = {"spans": list(self.spans), "tolerance": self.tolerance, "apart": self.apart}
        return {**super().get_config(), **own}
