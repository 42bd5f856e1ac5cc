"""The inputs and the output layers that all sensor networks share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
from keras import layers

Stages = Sequence[tuple[Sequence[int], Sequence[int]]]
MOST_UNROLLED = 12  # steps. Written out, a short recurrent layer runs a fifth faster than as a loop


@dataclass
class Ends:
    """The inputs and the output layers of a sensor network. Every model function takes these arguments.

    The model maps `[batch, window, channels]` to `[batch, horizon, targets]`. With `future`, its input
    is a dict of "window" and "future", `[batch, horizon, future]`.

    Args:
        window: the past steps that the network reads.
        channels: the values at each of those steps.
        horizon: the steps to forecast.
        targets: the values to forecast at each of those steps.
        future: how many features are known for each forecast step.
        per_target: outputs for each target, in blocks of `targets` along the last axis.
        residual: start the output at zero, for a network that corrects another forecast.
        stages: for each stage of a plant, its channels and its targets. Only encoder-decoders use it.
        head_units: the width of the layers that join the future features to the window's summary.
            Encoder-decoders have none.

    Example:
        >>> import keras
        >>> from kerasforecast.models.sensors.ends import Ends
        >>> ends = Ends(window=6, channels=3, horizon=2)
        >>> summary = keras.layers.Flatten()(ends.inputs["window"])
        >>> ends.model(ends.dense_head(summary), "linear").output_shape
        (None, 2, 1)
    """

    window: int
    channels: int
    horizon: int = 1
    targets: int = 1
    future: int = 0
    per_target: int = 1
    residual: bool = False
    stages: Stages = ()
    head_units: int = 64

    def __post_init__(self) -> None:
        self.width = self.targets * self.per_target
        self.unroll = self.window <= MOST_UNROLLED
        self.initializer = "zeros" if self.residual else "glorot_uniform"
        self.inputs = {"window": keras.Input((self.window, self.channels), name="window")}
        if self.future:
            self.inputs["future"] = keras.Input((self.horizon, self.future), name="future")

    def model(self, outputs: Any, name: str) -> keras.Model:
        """The Functional model from `inputs` to `outputs`.

        Args:
            outputs: `[batch, horizon, per_target * targets]`.
            name: the model's name.
        """
        return keras.Model(self.inputs if len(self.inputs) > 1 else self.inputs["window"], outputs, name=name)

    def dense_head(self, summary: Any, dropout: float = 0.0) -> Any:
        """From a summary of the window to the outputs for all the steps at once.

        Args:
            summary: `[batch, features]`.
            dropout: the share of it that is dropped in training.
        """
        summary = layers.Dropout(dropout)(summary) if dropout else summary
        if not self.future:
            outputs = layers.Dense(self.horizon * self.width, kernel_initializer=self.initializer)(summary)
            return layers.Reshape((self.horizon, self.width))(outputs)
        # One small network, shared by the steps, lets what is known of a step change how the summary counts.
        each_step = layers.Reshape((self.horizon, -1))(layers.Dense(self.horizon * 8)(summary))
        known = layers.Dense(self.head_units)(layers.Concatenate()([each_step, self.inputs["future"]]))
        common = layers.Reshape((1, -1))(layers.Dense(self.head_units, use_bias=False)(summary))
        hidden = layers.Dense(self.head_units, "relu")(layers.ReLU()(known + common))
        return layers.Dense(self.width, kernel_initializer=self.initializer)(hidden)
