"""Fitting all that comes before the network: scales, guards and the linear path."""

from dataclasses import dataclass, field

import keras
import numpy as np
from keras import layers, ops

from kerasforecast.core.protocol import Settings
from kerasforecast.sensors.assembly.features import FeatureGraph
from kerasforecast.sensors.assembly.model import Front
from kerasforecast.sensors.fitting.linear import Linear
from kerasforecast.sensors.fitting.ridge import Choice
from kerasforecast.sensors.fitting.statistics import set_guards, set_scales
from kerasforecast.sensors.inputs.schema import InputSchema
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.inputs.windows import Windows


@dataclass
class Choices:
    """What validation data decided. A refit has none, and reuses these."""

    usable: np.ndarray | None = None
    ridges: dict[tuple[str, int], Choice] = field(default_factory=dict)


class FittedFront(Front):
    def __init__(self, windows: Windows, split: Split, settings: Settings, choices: Choices) -> None:
        self.schema: InputSchema = windows.schema
        columns = (windows.data.values.columns[name] for name in self.schema.inputs["readings"])
        gappy = [index for index, x in enumerate(columns) if np.isnan(x[split.training_rows]).mean() > 0.01]
        self.features = features = FeatureGraph(self.schema, settings, gappy)
        shape = len(self.schema.steps), features.targets
        self.actual = keras.Input(shape, dtype="float64", name="actual")
        self.with_actual = {**features.inputs, "actual": self.actual}
        self.scaled_actual = features.scale_targets(self.actual)
        set_scales(features, windows, split)
        if features.guarded:
            choices.usable = set_guards(features, windows, split, choices.usable)

        anchor = ops.repeat(features.last, shape[0], axis=1)
        self.base = anchor if features.guarded else anchor * 0
        self.linear = None
        if settings["linear_path"]:
            wanted = self.scaled_actual - features.last
            self.linear = Linear(features, self.with_actual, wanted, windows, split, choices.ridges)
            self.linear_change = self.linear.change
            self.base += self.linear_change
        self.base = layers.Identity(name="base")(self.base)

    def learn_from_validation(self) -> None:
        if self.linear:
            self.linear.learn_from_validation()
