"""The saved model's last layer: from the network's output to each well's future, and to their totals."""

from dataclasses import asdict
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.wells.algorithms.futures import (
    LEVELS,
    NORMAL,
    PERCENTILES,
    Dependence,
    carried_shares,
    future_of,
    outputs,
    picture,
)


def split_output(output: Any, targets: int) -> list[Any]:
    """The median and the band's two half-widths, or a mean alone: each [..., targets]."""
    middle, *widths = tf.split(output, output.shape[-1] // targets, -1)
    return [middle, *(0.2 * tf.nn.softplus(3 * width) + 1e-3 for width in widths)]


def band(inputs: dict[str, Any]) -> list[Any]:
    """The network's median and half-widths, as volumes."""
    unit = inputs["unit"]
    middle, *widths = split_output(inputs["output"], unit.shape[-1])
    widths = [unit * width for width in widths or [inputs.get("size", 1.0)] * 2]
    volume = unit * (inputs["anchor"] + middle)
    if "coupling" in inputs:
        volume -= coupled(inputs, unit * middle)
        sides = zip(widths, widths[::-1], strict=True)
        widths = [own + coupled(inputs, other) / 2 for own, other in sides]
    return [tf.nn.relu(volume), *widths]


def coupled(inputs: dict[str, Any], volumes: Any) -> Any:
    """What changes of `volumes` in some targets take from the others."""
    return tf.reduce_sum(inputs["coupling"] * volumes[..., None, :], -1)


@keras.saving.register_keras_serializable("kerasforecast")
class WellFutures(FullPrecisionLayer):
    """Takes the network's `output`, and how `PhaseFeatures` says to read it.

    A running well's quantiles lie `stretch` half-widths from the network's median. One that has stopped gives
    `comeback` times its last rate, by how long it has rested. `cut` gives the places of oil and water among
    the targets.
    """

    def __init__(
        self, lookback: int, cut: list[int] | None, dependence: Dependence | dict[str, float], **kwargs: Any
    ) -> None:
        super().__init__(trainable=kwargs.pop("trainable", False), **kwargs)
        self.lookback, self.cut = lookback, cut
        self.dependence = dependence if isinstance(dependence, Dependence) else Dependence(**dependence)

    def build(self, input_shape: Any) -> None:
        shape = (*input_shape["unit"][2:], len(LEVELS))
        self.stretch = self.add_weight(name="stretch", shape=shape, initializer="zeros")
        self.stretch.assign(np.broadcast_to(NORMAL, shape))
        self.comeback = self.add_weight(name="comeback", shape=(self.lookback, *shape), initializer="zeros")

    def wells(self, inputs: dict[str, Any]) -> Any:
        middle, below, above = (part[..., None] for part in band(inputs))
        quantiles = tf.nn.relu(middle + self.stretch * tf.where(NORMAL < 0, below, above))
        if "resting" in inputs:
            quantiles += inputs["resting"][..., None] * tf.gather(self.comeback, inputs["rested"])
        # A network that has no band of its own was fitted to the mean.
        is_mean = inputs["output"].shape[-1] == inputs["unit"].shape[-1] and "resting" not in inputs
        return future_of(quantiles, middle[..., 0] if is_mean else None, keras.ops)

    def call(self, inputs: dict[str, Any]) -> dict[str, Any]:
        wells, together = self.wells(inputs), self.dependence
        shares = carried_shares(together.months, wells.shape[2])
        futures = picture(wells, together.wells, shares, together.phases, self.cut, keras.ops)
        return {**outputs(futures), PERCENTILES: wells[..., 1:]}

    def get_config(self) -> dict[str, Any]:
        own = {"lookback": self.lookback, "cut": self.cut, "dependence": asdict(self.dependence)}
        return {**super().get_config(), **own}
