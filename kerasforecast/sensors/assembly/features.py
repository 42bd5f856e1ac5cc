"""The front of a forecast: from a window of raw readings to what the ridges and the networks see."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from kerasforecast.core.protocol import Settings
from kerasforecast.io.parsing.missing import placeholders
from kerasforecast.layers.monitoring.hide_latest import HideLatest
from kerasforecast.layers.preprocessing.calendar import Calendar
from kerasforecast.layers.preprocessing.forward_fill import ForwardFill
from kerasforecast.layers.preprocessing.lag_pooling import LagPooling
from kerasforecast.layers.preprocessing.mark_missing import MarkMissing
from kerasforecast.layers.preprocessing.range_guard import RangeGuard
from kerasforecast.layers.preprocessing.scale_table import ScaleTable
from kerasforecast.layers.preprocessing.strict_lookup import StrictLookup
from kerasforecast.layers.recipe.window_familiarity import WindowFamiliarity
from kerasforecast.sensors.inputs.schema import InputSchema

MOST_ONE_HOT = 32  # more labels than this get an embedding
RECENT_STEPS = 8
STATIC_REACH, PLAN_REACH = 5.0, 50.0  # in spreads
AGE_KNOTS = 48


class Features:
    """Symbolic Keras tensors, and the layers whose statistics `fitting/statistics.py` then sets.

    What is said of each step is said of `schema.all_steps`, which begin with the origin. Raw values stay
    float64 until they are scaled: a meter reading of 26,190,451 has no room left for its changes in float32.
    """

    def __init__(self, schema: InputSchema, settings: Settings) -> None:
        self.schema, self.settings = schema, settings
        self.targets, self.steps = len(schema.columns.targets), len(schema.all_steps)
        self.inputs = ports(schema, schema.lookback, timed=1)
        self.codes = {name: self._codes(name) for name, port in self.inputs.items() if port.dtype == "string"}

        columns = schema.inputs["readings"]
        self.readings = hidden(schema, columns, credible(schema, columns, self.inputs["readings"]))
        self.scales = {"readings": ScaleTable(len(schema.series) or 1, name="scale")}
        self.centre, self.spread = self.scales["readings"](self.readings, self.codes.get("series"))
        scaled = ops.cast((self.readings - self.centre) / self.spread, "float32")
        self.is_sensor = np.isin(columns, schema.labs, invert=True).astype("float32")
        if schema.labs:  # on a fixed schedule, training would see their results at one age only
            scaled = ops.where(self.is_sensor > 0, scaled, 0.0)
        self.scaled, self.age = ForwardFill(name="fill")(scaled)
        self.last = self.scaled[:, -1:, : self.targets]
        self.guard = RangeGuard(name="guard")
        self.levels, self.changes = self.guard(self.scaled)
        self.gauge = WindowFamiliarity((RECENT_STEPS,), apart=True, name="familiarity")
        self.familiarity = ops.min(self.gauge(self.scaled), axis=-1, keepdims=True)

        # Embeddings are learned, so they join the rest only in the network's inputs.
        self.embedded: dict[str, tuple[str, Any, keras.Layer]] = {}  # the input's name, its codes, the layer
        self.labels, self.known_labels = self._labels("categories"), self._labels("known_categories")
        self.plan_levels, self.plan_changes = self._plan()
        self.fixed = [*self._static(), *self._labels("static_categories")]
        series = self.codes.get("series")
        self.identity = [] if series is None else self._one_hot("series", series, len(schema.series))
        self.calendar = [*self._calendar(), *self._batch_age()]

    def unscale_targets(self, values: Any) -> Any:
        return self.widen(values) + self.centre[..., : self.targets]

    def widen(self, differences: Any) -> Any:
        return ops.cast(differences, "float64") * self.spread[..., : self.targets]

    def _plan(self) -> tuple[list[Any], list[Any]]:
        """Each `[batch, horizon, columns]`. A plan may leave training's range, and is extrapolated."""
        if "known" not in self.inputs:
            return [], []
        first = -self.inputs["known"].shape[-1]  # they are the last channels of the readings
        self.plan = marked(self.schema, self.schema.inputs["known"], self.inputs["known"])
        scaled = ops.cast((self.plan - self.centre[..., first:]) / self.spread[..., first:], "float32")
        now = self.scaled[:, -1:, first:]
        ahead = ForwardFill()(joined([now, scaled], 1))[0][:, 1:]
        return [ahead], [ops.clip(ahead - now, -PLAN_REACH, PLAN_REACH)]

    def _calendar(self) -> list[Any]:
        if not self.schema.calendar:
            return []
        return [
            Calendar(**self.schema.calendar)(ops.take(self.inputs["times"], self.schema.all_steps, axis=1))
        ]

    def _batch_age(self) -> list[Any]:
        """How near each step is to each of some ages, from 1 down to 0 at the next one."""
        if not (length := self.schema.batch_length):
            return []
        knots = np.linspace(0, length, min(AGE_KNOTS, length) + 1, dtype="float32")
        age = ops.cast(self.inputs["age"], "float32")[:, None] + np.array(self.schema.all_steps, "float32")
        return [ops.relu(1 - ops.abs(ops.minimum(age, length)[..., None] - knots) / float(knots[1]))]

    def _static(self) -> list[Any]:
        if "static" not in self.inputs:
            return []
        values = marked(self.schema, self.schema.inputs["static"], self.inputs["static"])[:, None]
        self.scales["static"] = ScaleTable(name="static_scale")
        centre, spread = self.scales["static"](values)
        scaled, _ = ForwardFill()(ops.cast((values - centre) / spread, "float32"))
        return [ops.clip(scaled[:, 0], -STATIC_REACH, STATIC_REACH)]

    def _codes(self, name: str) -> Any:
        schema, strings = self.schema, self.inputs[name]
        if name == "series":
            return StrictLookup(schema.series, name)(strings)
        lookups = [StrictLookup(schema.labels[column], column) for column in schema.inputs[name]]
        return ops.stack([lookup(strings[..., index]) for index, lookup in enumerate(lookups)], -1)

    def _labels(self, name: str) -> list[Any]:
        encoded = []
        for index, column in enumerate(self.schema.inputs.get(name, [])):
            encoded += self._one_hot(name, self.codes[name][..., index], len(self.schema.labels[column]))
        return encoded

    def _one_hot(self, name: str, codes: Any, count: int) -> list[Any]:
        """Empty if there are so many labels that they get an embedding instead."""
        if count <= MOST_ONE_HOT:
            return [ops.one_hot(codes, count)]
        self.embedded[f"codes{len(self.embedded)}"] = name, codes, layers.Embedding(count, 8)
        return []


def ports(schema: InputSchema, rows: int, timed: int) -> dict[str, Any]:
    """The inputs for `rows` past steps, of which the last `timed` have a time, as have all steps ahead."""
    lengths = {"known": (schema.horizon,), "static": ()}
    specs: dict[str, tuple] = {
        name: (
            (*lengths.get(name.split("_")[0], (rows,)), len(columns)),
            "string" if name.endswith("categories") else "float64",
        )
        for name, columns in schema.inputs.items()
    }
    if schema.series:
        specs["series"] = (), "string"
    if schema.batch_length:
        specs["age"] = (), "int64"
    if schema.calendar:
        specs["times"] = (timed + schema.horizon,), "int64"
    return {name: keras.Input(shape, dtype=dtype, name=name) for name, (shape, dtype) in specs.items()}


def marked(schema: InputSchema, columns: list[str], values: Any) -> Any:
    """`values` with NaN for all that is no reading."""
    valid = [schema.credible(column) for column in columns]
    codes = [schema.columns.codes(column) for column in columns]
    return MarkMissing(placeholders(schema.columns.missing), valid, codes)(values)


def credible(schema: InputSchema, columns: list[str], values: Any) -> Any:
    """Readings within their bounds. Their placeholders are gone already: the request's, or the file's."""
    return MarkMissing((), [schema.credible(column) for column in columns])(values)


def hidden(schema: InputSchema, columns: list[str], values: Any) -> Any:
    """`values` without the lab results that a soft sensor would not have yet."""
    rows = [schema.hidden_rows * (column in schema.labs) for column in columns]
    return HideLatest(rows)(values) if any(rows) else values


def flattened(x: Any, most: int, budget: int) -> Any:
    """A sequence as `budget` features or so: up to `most` of its steps, or means of them."""
    return layers.Flatten()(LagPooling(int(np.clip(budget // x.shape[-1], 2, most)))(x))


def joined(parts: list[Any], axis: int = -1) -> Any:
    return parts[0] if len(parts) == 1 else ops.concatenate(parts, axis)
