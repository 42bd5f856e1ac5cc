"""The whole sensor model: features, linear path, network and band, wired from raw inputs to the user's units.

    forecast = last value + steady + familiarity * (full - steady + share * network)

`steady` is a linear forecast from the latest changes, `full` one from everything. As readings drift away from
the training range, familiarity falls to 0 and only the part that drift cannot mislead is left.
"""

import math
import warnings
from dataclasses import dataclass, field
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from kerasforecast import models
from kerasforecast.errors import DataWarning, InputError
from kerasforecast.layers.forecast_band import ForecastBand
from kerasforecast.layers.linear_path import LinearPath
from kerasforecast.sensors.features import Features
from kerasforecast.sensors.layout import OUTPUTS, Layout
from kerasforecast.sensors.probe import over, probe
from kerasforecast.sensors.ridge import ridge, tuned_ridge
from kerasforecast.sensors.rows import evenly
from kerasforecast.sensors.split import Split
from kerasforecast.sensors.statistics import set_guards, set_scales
from kerasforecast.sensors.windows import Windows
from kerasforecast.training.protocol import Arrays, Settings

MOST_RIDGE_CELLS = 24_000_000
# The steady path is the fallback for strange data, so it may not rest on fine differences between sensors.
WEAKEST_PENALTY = {"steady": 0.03, "full": 0.0}


@dataclass
class Choices:
    """What validation data decided. A refit has none, and reuses these."""

    usable: np.ndarray | None = None
    penalties: dict[tuple[str, int], float] = field(default_factory=dict)


class Forecaster:
    """Making one sets the scales and fits the linear path; `add_network` then gives it what is trained."""

    def __init__(self, windows: Windows, split: Split, settings: Settings, choices: Choices) -> None:
        self.layout: Layout = windows.layout
        self.settings = settings
        columns = (windows.data.frame[name].to_numpy() for name in self.layout.inputs["readings"])
        gappy = [index for index, x in enumerate(columns) if np.isnan(x[split.training_rows]).mean() > 0.01]
        self.features = features = Features(self.layout, settings, gappy)
        shape = len(self.layout.steps), features.targets
        self.actual = keras.Input(shape, dtype="float64", name="actual")
        self.with_actual = {**features.inputs, "actual": self.actual}
        self.scaled_actual = features.scale_targets(self.actual)
        set_scales(features, windows, split)
        if features.guarded:
            choices.usable = set_guards(features, windows, split, choices.usable)

        anchor = ops.repeat(features.last, shape[0], axis=1)
        self.base, self.linear = anchor if features.guarded else anchor * 0, []
        if settings["linear_path"]:
            self.linear = [self._linear_path(windows, split, choices)]
            self.base += self.linear[0]
        self.base = layers.Identity(name="base")(self.base)

    def add_network(self, name: str, unit: np.ndarray) -> tuple[keras.Model, keras.Model]:
        """Returns the model to save, and the trainer, whose output is the four forecasts' scaled errors.

        `unit` is the size, by step and target, of the errors that the network is to correct.
        """
        features, settings, spec = self.features, self.settings, models.find("sensors", name)
        staged = "seq2seq" in name
        if self.layout.columns.stages and not staged:
            warnings.warn(
                f"{name} takes no notice of --stage; only the seq2seq models do.", DataWarning, stacklevel=2
            )
        window, about = features.window()
        if settings["input_dropout"]:
            window = layers.SpatialDropout1D(settings["input_dropout"])(window)
        inputs = {"window": layers.Identity(name="network_window")(window)}
        if (future := features.future(self.linear)) is not None:
            inputs["future"] = layers.Identity(name="network_future")(future)
        network = spec.build(
            *window.shape[1:],
            *self.actual.shape[1:],
            future=0 if future is None else future.shape[-1],
            per_target=len(OUTPUTS) if settings["learned_band"] else 1,
            residual=features.guarded,
            stages=self._stages(about, window.shape[-1]) if staged else (),
            **{key: settings[key] for key in spec.settings},
        )
        network.name = "network"
        self.band = ForecastBand(name="band")

        def forecasts(inputs: dict[str, Any]) -> Any:
            outputs = network(inputs if len(network.inputs) > 1 else inputs["window"])
            return self.band(self.base, outputs * features.familiarity if features.guarded else outputs)

        taught = settings.get("teacher_forcing", 0) > 0
        # Only training reads the teacher, so the saved model passes a stand-in.
        scaled = forecasts({**inputs, "teacher": self.base} if taught else inputs)
        self.band.unit.assign(unit)
        outputs = {name: features.unscale_targets(scaled[..., index]) for index, name in enumerate(OUTPUTS)}
        if taught:
            scaled = forecasts({**inputs, "teacher": (self.scaled_actual - self.base) / unit})
        self.errors = self.scaled_actual[..., None] - scaled
        # The trainer comes first: starting it from the codes renumbers nodes that a finished model relies on.
        trainer = keras.Model({**self.with_actual, **features.codes}, self.errors, name="trainer")
        return keras.Model(features.inputs, outputs, name=spec.build.__name__), trainer

    def label_codes(self) -> keras.Model | None:
        """From strings to the codes that the trainer takes: Keras cannot fit on strings across replicas."""
        codes = self.features.codes
        return keras.Model({name: self.features.inputs[name] for name in codes}, codes) if codes else None

    def base_errors(self, windows: Windows, origins: np.ndarray) -> np.ndarray:
        return over(probe(self.with_actual, {"error": self.scaled_actual - self.base}), windows, origins)[
            "error"
        ]

    def _linear_path(self, windows: Windows, split: Split, choices: Choices) -> Any:
        features, steps = self.features, len(self.layout.steps)
        inputs = features.linear()
        tensors = {f"{name}{part}": x for name, pair in inputs.items() for part, x in enumerate(pair)}
        tensors["y"] = self.scaled_actual - features.last
        most = MOST_RIDGE_CELLS // sum(math.prod(x.shape[1:]) for x in tensors.values())
        design = probe(self.with_actual, tensors)
        train = over(design, windows, evenly(split.train, most))
        check = over(design, windows, evenly(split.validation, most)) if len(split.validation) else {}

        def problem(sample: Arrays, name: str, target: int) -> tuple[np.ndarray, np.ndarray]:
            own, shared = sample[f"{name}0"][..., target], sample[f"{name}1"]
            return np.hstack([own, shared, np.ones_like(shared[:, :1])]), sample["y"][..., target]

        paths = {}
        for name, pair in inputs.items():
            layer, fits = LinearPath(steps, name=f"{name}_path"), []
            paths[name] = layer(*pair)
            for target in range(features.targets):
                x, y = problem(train, name, target)
                if check:
                    coefficients, choices.penalties[name, target] = tuned_ridge(
                        x, y, *problem(check, name, target), WEAKEST_PENALTY[name]
                    )
                else:
                    (coefficients,) = ridge(x, y, [choices.penalties[name, target]])
                fits.append(coefficients)
            layer.set_coefficients(np.array(fits))
        return paths["steady"] + features.familiarity * (paths["full"] - paths["steady"])

    def _stages(self, about: list[int], width: int) -> list[tuple[list[int], list[int]]]:
        """Each stage's window features and targets. Features of no stage go to every stage."""
        columns, names = self.layout.columns, self.layout.inputs["readings"]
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
