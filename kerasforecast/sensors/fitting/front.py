"""The whole sensor model: features, linear path, network and band, wired from raw inputs to the user's units.

    forecast = last value + linear + familiarity * share * network

`linear.py` says how the linear forecast gives way as readings drift from the training range.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from kerasforecast import models
from kerasforecast.core.protocol import Settings
from kerasforecast.errors import InputError, warn
from kerasforecast.layers.recipe.forecast_band import ForecastBand
from kerasforecast.sensors.assembly.features import FeatureGraph
from kerasforecast.sensors.fitting.linear import Linear
from kerasforecast.sensors.fitting.ridge import Choice
from kerasforecast.sensors.fitting.statistics import set_guards, set_scales
from kerasforecast.sensors.inputs.schema import OUTPUTS, InputSchema
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.inputs.windows import Windows


@dataclass
class Choices:
    """What validation data decided. A refit has none, and reuses these."""

    usable: np.ndarray | None = None
    ridges: dict[tuple[str, int], Choice] = field(default_factory=dict)


class FittedFront:
    """Making one sets the scales and fits the linear path; `add_network` then gives it what is trained."""

    def __init__(self, windows: Windows, split: Split, settings: Settings, choices: Choices) -> None:
        self.schema: InputSchema = windows.schema
        self.settings = settings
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
            self.base += self.linear.change
        self.base = layers.Identity(name="base")(self.base)

    def add_network(self, name: str) -> tuple[keras.Model, keras.Model, keras.Model]:
        """Returns the model to save, and its two halves for training.

        The front holds all that is not learned. The trainer takes its outputs, and gives the scaled errors
        of the four forecasts.
        """
        features, settings, spec = self.features, self.settings, models.find("sensors", name)
        if self.schema.columns.stages and not spec.takes_stages:
            warn(f"{name} takes no notice of --stage; only the seq2seq models do.")
        window, about = features.window()
        prepared = {"window": window, "base": self.base, "actual": self.scaled_actual}
        prepared |= {key: codes for key, (_, codes, _) in features.embedded.items()}
        if (future := features.future([self.linear.change] if self.linear else [])) is not None:
            prepared["future"] = future
        if features.guarded:
            prepared["familiarity"] = features.familiarity

        inputs = features.network_inputs(prepared)
        network = spec.build(
            *inputs["window"].shape[1:],
            *self.actual.shape[1:],
            future=inputs["future"].shape[-1] if "future" in inputs else 0,
            per_target=len(OUTPUTS) if settings["learned_band"] else 1,
            residual=features.guarded,
            stages=self._stages(about, inputs["window"].shape[-1]) if spec.takes_stages else (),
            **{key: settings[key] for key in spec.settings},
        )
        network.name = "network"
        self.band = ForecastBand(name="band")

        def forecasts(given: dict[str, Any], inputs: dict[str, Any], teacher: Callable[[], Any]) -> Any:
            if settings.get("teacher_forcing"):
                inputs["teacher"] = teacher()
            outputs = network(inputs if len(inputs) > 1 else inputs["window"])
            return self.band(given["base"], outputs * given["familiarity"] if features.guarded else outputs)

        # Named, so that reports can find them. Only training reads the teacher, so this passes a stand-in.
        named = {key: layers.Identity(name=f"network_{key}")(x) for key, x in inputs.items()}
        scaled = forecasts(prepared, named, lambda: self.base)
        in_users_units = features.unscale_targets(ops.transpose(scaled, (3, 0, 1, 2)))
        outputs = dict(zip(OUTPUTS, ops.unstack(in_users_units), strict=True))

        in_units = layers.Lambda(lambda errors: errors / self.band.unit, tuple(self.actual.shape[1:]))
        fed = {key: keras.Input(x.shape[1:], dtype=x.dtype, name=key) for key, x in prepared.items()}
        scaled = forecasts(fed, features.network_inputs(fed), lambda: in_units(fed["actual"] - fed["base"]))
        return (
            keras.Model(features.inputs, outputs, name=spec.build.__name__),
            keras.Model(
                self.with_actual,
                {**prepared, "scale": features.spread[..., : features.targets]},
                name="front",
            ),
            keras.Model(fed, fed["actual"][..., None] - scaled, name="trainer"),
        )

    def learn_from_validation(self) -> None:
        if self.linear:
            self.linear.learn_from_validation()

    def _stages(self, about: list[int], width: int) -> list[tuple[list[int], list[int]]]:
        """Each stage's window features and targets. Features of no stage go to every stage."""
        columns, names = self.schema.columns, self.schema.inputs["readings"]
        staged = {name for stage in columns.stages for name in stage}
        if staged and (loose := [name for name in columns.targets if name not in staged]):
            raise InputError(f"With --stage, every target needs a stage, and {loose[0]!r} has none.")
        owners = [names[about[index]] if index < len(about) else None for index in range(width)]
        return [
            (
                [index for index, owner in enumerate(owners) if owner in stage or owner not in staged],
                [index for index, name in enumerate(columns.targets) if name in stage],
            )
            for stage in columns.stages
        ]
