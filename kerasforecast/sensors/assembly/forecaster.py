"""A single forecast, from one window of raw readings to the user's units.

forecast = linear + familiarity * (share * the paper's network + (1 - share) * the mean of the members)
"""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from kerasforecast.core.protocol import TrainingConfig
from kerasforecast.layers.monitoring.input_checks import InputChecks
from kerasforecast.layers.recipe.blend import Blend
from kerasforecast.sensors.assembly.features import Features
from kerasforecast.sensors.assembly.linear import Linear
from kerasforecast.sensors.assembly.networks import DensePath, PaperPath, corrects
from kerasforecast.sensors.inputs.habits import NEVER
from kerasforecast.sensors.inputs.schema import InputSchema

EMPTY_SHARE = 0.1  # of the look-back
EXTRAPOLATION = 0.1  # of the forecast's move: what a plan beyond training adds to each side of the band


class Forecaster:
    """`model` is the part of the saved model that makes one forecast. Fitting needs the rest."""

    def __init__(self, schema: InputSchema, config: TrainingConfig) -> None:
        settings = config.settings
        self.features = features = Features(schema, settings)
        self.linear = linear = Linear(features)
        base = linear.forecast
        if not settings["linear_path"]:
            base = ops.repeat(features.last, features.steps, axis=1) * float(settings["relative"])
        self.base = base
        self.dense = DensePath(features, linear, base) if settings["members"] else None
        self.paper = paper = PaperPath(features, base, self.dense, config)
        self.blend = Blend(settings["learned_band"], name="blend")

        # Named, so that reports can find them.
        named = {
            key: layers.Identity(name=f"network_{key}")(x) for key, x in paper.inputs(paper.prepared).items()
        }
        mean, median, below, above = self.blend(
            base,
            paper.outputs(named, teacher=base),
            features.familiarity if corrects(config) else ops.ones_like(features.familiarity),
            **({"members": self.dense.outputs(self.dense.summary)} if self.dense else {}),
        )
        values = {"forecast": mean, "median": median, "linear": linear.forecast}
        values["blind"] = ops.where(schema.is_lab, mean, linear.blind)
        outputs = {name: features.unscale_targets(x) for name, x in values.items()}
        self.checks: dict[str, InputChecks] = {}
        flags = self._flags()
        if "beyond_training" in flags:
            doubt = EXTRAPOLATION * ops.abs(mean - mean[:, :1])
            below, above = (
                x + ops.where(flags["beyond_training"][:, None], doubt, 0.0) for x in (below, above)
            )
        outputs |= {"below": features.widen(below), "above": features.widen(above)}
        outputs["spread"] = features.spread[..., : features.targets]
        self.model = keras.Model(features.inputs, outputs | flags, name="forecaster")

    def _flags(self) -> dict[str, Any]:
        """What is wrong with the window: by channel, `[batch, channels]`, or as a whole, `[batch, 1]`."""
        features, schema = self.features, self.features.schema
        columns, rows = schema.inputs["readings"], len(schema.series) or 1
        row = features.codes.get("series", ops.zeros_like(features.last[:, 0, 0], "int32"))
        overdue, longest, rests = (schema.habit(name, columns) for name in ("overdue", "longest", "rests"))
        for index in np.flatnonzero(features.is_sensor == 0):  # their samples reach back beyond the window
            overdue[index] = longest[index] = NEVER
        self.checks["readings"] = InputChecks(overdue, longest, rests, rows, name="input_checks")
        found = self.checks["readings"](features.readings, row)
        empty = found["empty"]
        if schema.batch_length:  # a young batch lacks nothing
            empty = empty & (features.inputs["age"][:, None] >= np.arange(schema.lookback)[::-1])
        is_short = ops.mean(ops.cast(empty, "float32"), 1, keepdims=True) > EMPTY_SHARE
        flags = {name: found[name] for name in ("blank", "frozen", "far")}
        flags["short_history"] = is_short | ops.all(empty[:, :2], 1, keepdims=True)
        if "known" in features.inputs:
            never = [NEVER] * features.plan.shape[-1]
            self.checks["known"] = InputChecks(never, never, [[]] * len(never), rows, name="plan_checks")
            flags["beyond_training"] = ops.any(
                self.checks["known"](features.plan, row)["far"], 1, keepdims=True
            )
        if schema.series:
            flags["new_series"] = ops.equal(row, 0)[:, None]
        latest = [
            x[:, -1:] if name == "categories" else x for name, x in features.codes.items() if name != "series"
        ]
        if latest:
            codes = ops.concatenate([layers.Flatten()(x) for x in latest], 1)
            flags["unknown_label"] = ops.any(ops.equal(codes, 0), 1, keepdims=True)
        return flags
