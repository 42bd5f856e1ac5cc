"""The front of the saved model: from raw readings to what the network and the linear path see."""

from typing import Any, NamedTuple

import keras
import numpy as np
from keras import layers, ops

from kerasforecast.core.protocol import Settings
from kerasforecast.io.parsing.missing import placeholders
from kerasforecast.layers.preprocessing.calendar import Calendar
from kerasforecast.layers.preprocessing.forward_fill import ForwardFill
from kerasforecast.layers.preprocessing.lag_pooling import LagPooling
from kerasforecast.layers.preprocessing.mark_missing import MarkMissing
from kerasforecast.layers.preprocessing.range_guard import RangeGuard
from kerasforecast.layers.preprocessing.scale_table import ScaleTable
from kerasforecast.layers.preprocessing.strict_lookup import StrictLookup
from kerasforecast.layers.recipe.window_familiarity import WindowFamiliarity
from kerasforecast.sensors.inputs.origins import season_lags
from kerasforecast.sensors.inputs.schema import InputSchema

MOST_ONE_HOT = 32  # more labels than this get an embedding
RECENT_STEPS = 8
STATIC_REACH = 5.0  # in spreads


class LinearInputs(NamedTuple):
    own: Any  # the targets' lags
    shared: Any  # features that all targets share
    dampable: int = 0  # how many of those, from the last, may get a higher penalty


class FeatureGraph:
    """Symbolic Keras tensors, and the layers whose statistics `statistics.py` then sets.

    Raw values stay float64 until they are scaled: a meter reading of 26,190,451 has no room
    left for its changes in float32.
    """

    def __init__(self, schema: InputSchema, settings: Settings, gappy: list[int]) -> None:
        """`gappy` lists the channels that have blanks in training; the model is told how old those are."""
        self.schema, self.settings = schema, settings
        self.targets = len(schema.columns.targets)
        self.inputs = _inputs(schema)
        self.scales: dict[str, ScaleTable] = {}
        self.guards: dict[str, RangeGuard] = {}
        self.guarded = settings["relative"] or settings["linear_path"]

        self.codes = {name: self._codes(name) for name, port in self.inputs.items() if port.dtype == "string"}
        series = self.codes.get("series")
        readings = self._marked("readings")
        self.scales["readings"] = ScaleTable(len(schema.series) or 1, name="scale")
        self.centre, self.spread = self.scales["readings"](readings, series)
        self.scaled, age = ForwardFill(name="fill")(
            ops.cast((readings - self.centre) / self.spread, "float32")
        )
        self.last = self.scaled[:, -1:, : self.targets]
        self.gappy = gappy
        self.age = [ops.log1p(ops.take(age, np.array(gappy), axis=2)) / 3] if gappy else []
        if self.guarded:
            self.guards["readings"] = RangeGuard(name="guard")
            self.levels, self.changes = self.guards["readings"](self.scaled)
            self.gauge = WindowFamiliarity((RECENT_STEPS, schema.lookback), name="familiarity")
            self.familiarity = self.gauge(self.scaled)
            self.own_gauge = WindowFamiliarity(self.gauge.spans, apart=True, name="own_familiarity")
            self.own_familiarity = self.own_gauge(self.scaled[..., : self.targets])

        # Embeddings are learned, so they join the rest only in `network_inputs`.
        self.embedded: dict[str, tuple[str, Any, keras.Layer]] = {}  # the input's name, its codes, the layer
        self.labels = self._labels("categories")
        self.known_levels, self.known_changes = self._known()
        self.known_labels = self._labels("known_categories")
        self.calendar = [Calendar(**schema.calendar)(self.inputs["times"])] if schema.calendar else []
        self.fixed = [*self._static(), *self._labels("static_categories")]
        self.identity = [] if series is None else self._one_hot("series", series, len(schema.series))

    def scale_targets(self, values: Any) -> Any:
        return ops.cast(
            (values - self.centre[..., : self.targets]) / self.spread[..., : self.targets], "float32"
        )

    def unscale_targets(self, values: Any) -> Any:
        return (
            ops.cast(values, "float64") * self.spread[..., : self.targets] + self.centre[..., : self.targets]
        )

    def window(self) -> tuple[Any, list[int]]:
        """The network's past, and the channel of `readings` that each of its first features is about."""
        parts = [self.levels, self.changes] if self.settings["relative"] else [self.scaled]
        about = list(range(self.scaled.shape[-1])) * len(parts)
        if self.settings["relative"]:
            parts, about = parts + self.age, about + self.gappy
        return self._shortened(_joined([*parts, *self.labels])), about

    def future(self, linear: list[Any]) -> Any:
        """What the network knows of each forecast step, or None."""
        steps, schema = len(self.schema.steps), self.schema
        ahead = [*self.known_levels, *self.known_changes, *self.known_labels]
        parts = [*(x[:, -steps:] for x in ahead), *self.calendar, *linear]
        parts += [layers.RepeatVector(steps)(x) for x in (*self.fixed, *self.identity)]
        if self.settings["relative"]:
            # Where the linear forecast leads, so that the network can learn a floor, such as an idle load.
            now = self.levels[:, -1:, : self.targets]
            parts += [x for change in linear for x in (now + change, ops.repeat(now, steps, axis=1))]
        if self.settings["relative"] and schema.season <= schema.lookback:
            a_season_ago = schema.lookback - 1 - season_lags(schema.steps, schema.season)
            parts.append(ops.take(self.changes[..., : self.targets], a_season_ago, axis=1))
        return _joined(parts) if parts else None

    def network_inputs(self, prepared: dict[str, Any]) -> dict[str, Any]:
        """The "window" and "future" of `prepared`, with the embeddings of its codes joined on."""
        parts = {name: [prepared[name]] if name in prepared else [] for name in ("window", "future")}
        for key, (name, _, embedding) in self.embedded.items():
            x = embedding(prepared[key])
            if name == "categories":
                parts["window"].append(self._shortened(x))
            elif name == "known_categories":
                parts["future"].append(x[:, -len(self.schema.steps) :])
            else:
                parts["future"].append(layers.RepeatVector(len(self.schema.steps))(x))
        return {name: _joined(found) for name, found in parts.items() if found}

    def linear(self) -> dict[str, LinearInputs]:
        """Each linear path's inputs.

        "level_free" has no levels, and only the latest changes of the other sensors, so their drift cannot
        mislead it. "steady" also takes the trend off the targets' lags, for when a target itself drifts.
        """

        def flat(x: Any, most: int, budget: int) -> Any:
            return layers.Flatten()(LagPooling(int(np.clip(budget // x.shape[-1], 2, most)))(x))

        def plan(x: Any) -> Any:
            return flat(ops.flip(x, 1), 96, 512)  # if it must be pooled, the nearest steps stay single

        ahead = [*map(plan, self.known_changes), *(x[:, 0] for x in self.calendar)]
        levels = [*(x[:, -1] for x in (self.levels, *self.age)), *self.fixed]
        levels += [flat(x, 8, 256) for x in self.labels]
        own = self.changes[..., : self.targets]
        lags, others = LagPooling(192)(own), [flat(self.changes, 10, 1024), *levels]
        recent = _joined([*ahead, flat(self.changes[:, -RECENT_STEPS:], RECENT_STEPS, 1024)])
        everything = _joined([*ahead, *map(plan, self.known_labels), *others])
        return {
            "full": LinearInputs(lags, everything, sum(x.shape[-1] for x in others)),
            "level_free": LinearInputs(lags, recent),
            "steady": LinearInputs(LagPooling(192, detrend=True)(own), recent),
        }

    def _shortened(self, x: Any) -> Any:
        tokens = self.settings["window"] or self.schema.lookback
        return LagPooling(tokens)(x) if self.settings["pooling"] else x[:, -tokens:]

    def _marked(self, name: str) -> Any:
        columns = self.schema.columns
        valid = [self.schema.credible(column) for column in self.schema.inputs[name]]
        codes = [columns.codes(column) for column in self.schema.inputs[name]]
        return MarkMissing(placeholders(columns.missing), valid, codes)(self.inputs[name])

    def _known(self) -> tuple[list[Any], list[Any]]:
        if "known" not in self.inputs:
            return [], []
        first = -self.inputs["known"].shape[-1]  # they are the last channels of the readings
        scaled = ops.cast(
            (self._marked("known") - self.centre[..., first:]) / self.spread[..., first:], "float32"
        )
        now = self.scaled[:, -1:, first:]
        ahead = ForwardFill()(_joined([now, scaled], 1))[0][:, 1:]
        if not self.guarded:
            return [ahead], []
        # The guard measures changes from its window's last step, so the present goes there.
        self.guards["known"] = RangeGuard(name="known_guard")
        levels, changes = self.guards["known"](_joined([ahead, now], 1))
        return [levels[:, :-1]], [changes[:, :-1]]

    def _static(self) -> list[Any]:
        if "static" not in self.inputs:
            return []
        values = self._marked("static")[:, None]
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


def _inputs(schema: InputSchema) -> dict[str, Any]:
    rows = {"known": (schema.horizon,), "static": ()}
    specs: dict[str, tuple] = {
        name: (
            (*rows.get(name.split("_")[0], (schema.lookback,)), len(columns)),
            "string" if name.endswith("categories") else "float64",
        )
        for name, columns in schema.inputs.items()
    }
    if schema.series:
        specs["series"] = (), "string"
    if schema.calendar:
        specs["times"] = (len(schema.steps),), "int64"
    return {name: keras.Input(shape, dtype=dtype, name=name) for name, (shape, dtype) in specs.items()}


def _joined(parts: list[Any], axis: int = -1) -> Any:
    return parts[0] if len(parts) == 1 else ops.concatenate(parts, axis)
