"""From a network's score to a node's influence."""

from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer

_LINKS = {"identity": ops.copy, "exp": ops.exp, "sinh": ops.sinh}


@keras.saving.register_keras_serializable("kerasforecast")
class LabelScale(FullPrecisionLayer):
    """`offset + unit * exposure * link(mean + deviation * score)`.

    The exposure is the feature in `column`, or 1. So a node without exposure gets exactly `offset`.
    With `bounds`, the link's argument is clipped to them, and an exponential cannot run away.

    Takes `[score, features]`, [nodes, 1] and unscaled [nodes, features]. Returns [nodes].
    """

    def __init__(
        self,
        mean: float,
        deviation: float,
        link: str = "identity",
        offset: float = 0.0,
        unit: float = 1.0,
        column: int | None = None,
        bounds: tuple[float, float] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.mean, self.deviation, self.link, self.bounds = mean, deviation, link, bounds
        self.offset, self.unit, self.column = offset, unit, column

    def call(self, inputs: Any) -> Any:
        score, features = inputs
        value = self.mean + self.deviation * score[:, 0]
        if self.bounds is not None:
            value = ops.clip(value, *self.bounds)
        exposure = 1.0 if self.column is None else features[:, self.column]
        return self.offset + self.unit * exposure * _LINKS[self.link](value)

    def compute_output_shape(self, input_shape: Any) -> tuple[int | None]:
        return (input_shape[0][0],)

    def get_config(self) -> dict[str, Any]:
        names = ("mean", "deviation", "link", "offset", "unit", "column", "bounds")
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}
