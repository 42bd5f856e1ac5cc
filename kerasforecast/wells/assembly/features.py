"""The saved model's first layer: from a request in the user's units to what the network reads."""

from dataclasses import asdict
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.checks import require
from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.layers.recipe.injection_support import InjectionSupport
from kerasforecast.wells.assembly.daily_rates import DailyRates, filled, flag
from kerasforecast.wells.assembly.link_ids import LinkIds
from kerasforecast.wells.inputs.scales import Scales

LEAST_UPTIME = 0.3  # a shorter run says little about a well's rate
NEW_WELL_ANCHOR = 0.7  # of the mean peak rate of the field's producers

Tensors = dict[str, Any]


@keras.saving.register_keras_serializable("kerasforecast")
class WellFeatures(FullPrecisionLayer):
    """Returns the inputs of a well model, and how to read its output y as a volume:

        volume = unit * (anchor + y)

    `relative` scaling measures each well against its own recent peak and anchors it at its last
    rate. Otherwise all wells share the paper's min-max scaling. `path` adds the injection path,
    and holds the arguments of its `LinkIds`.
    """

    def __init__(
        self,
        scales: Scales | dict[str, Any],
        horizon: int,
        relative: bool,
        path: dict[str, Any] | None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.scales = scales if isinstance(scales, Scales) else Scales(**scales)
        self.horizon, self.relative = horizon, relative
        self.link_ids: LinkIds | None = None
        self.support: Any = None
        if path is not None:
            self.link_ids = LinkIds(**path, name="link_ids")
            self.support = self._injection_path(len(path["pairs"]))

    def _injection_path(self, links: int) -> keras.Layer:
        return InjectionSupport(links, trainable=False, name="support")

    def _window(self, request: Tensors) -> DailyRates:
        return DailyRates(request, self.scales, self.horizon)

    def build(self, input_shape: Any) -> None:
        if self.support is not None:
            self.support.build(None)
        if self.link_ids is not None:
            self.link_ids.build(None)

    def call(self, request: Tensors) -> Tensors:
        scales = self.scales
        window = self._window(request)
        padding = tf.zeros_like(request["origin"])[:, None]
        graph = {"links": tf.stack([padding - 1] * 2, -1), "distance": tf.cast(padding, tf.float32)}
        if "links" in request:
            distance = request["distance"]
            # Not ~(distance < 0): a traced graph rewrites that as distance >= 0, which refuses NaN.
            distance = require(filled(distance, 0.0) >= 0, distance, "A distance must not be negative.")
            distance = tf.minimum(filled(distance / scales.distance, 1.0), 10.0)
            graph = {"links": request["links"], "distance": distance}
        if self.link_ids is not None:
            graph["link_id"] = self.link_ids([request["well"], request["links"]])
        static = []
        if scales.static_centre:
            static = [self._scaled(request["static"], scales.static_centre, scales.static_spread)]

        features = self._relative(window, graph, static) if self.relative else self._min_max(window, static)
        if self.relative and scales.injection in scales.known:
            sending, receiving = window.later_injection > 0, window.may_produce
        else:
            sending, receiving = window.injection[:, :, -1:] > 0, window.producing[:, :, -1:]
        features["unit"] *= flag(window.may_produce)[..., None]
        return {
            **features,
            **graph,
            "present": flag(window.reported & window.alive),
            "sending": flag(sending),
            "receiving": flag(receiving),
        }

    def _scaled(self, values: Any, centre: Any, spread: Any) -> Any:
        scaled = filled((values - np.array(centre, "float32")) / np.array(spread, "float32"), 0.0)
        return tf.clip_by_value(scaled, -4.0, 4.0)

    def _min_max(self, window: DailyRates, static: list[Any]) -> Tensors:
        scales = self.scales
        per_day, unit = scales.per_day(range(len(scales.centre)))

        def scaled(values: Any, days: Any) -> Any:
            values *= tf.where(per_day, days * unit, 1.0)
            return self._scaled(values, scales.centre, scales.spread)

        history = scaled(window.values, window.days)
        every_month = [tf.repeat(values[:, :, None], history.shape[2], 2) for values in static]
        ones = tf.ones_like(window.later[..., : scales.targets])
        low, span = (np.array(part[: scales.targets], "float32") for part in (scales.centre, scales.spread))
        peak = tf.reduce_max(
            filled(window.values * window.days, 0.0)[..., : scales.targets], 2, keepdims=True
        )
        features = {
            "history": tf.concat([history, *every_month], -1),
            "unit": ones * span,
            "anchor": ones * low / span,
            "size": ones * tf.maximum(peak / span, 0.01),
        }
        if scales.known:
            features["ahead"] = tf.gather(scaled(window.later, window.later_days), scales.known, axis=-1)
        return features

    def _support(self, window: DailyRates, graph: Tensors) -> Any:
        injection = tf.concat([window.injection, window.later_injection], 2)
        if self.support is None or self.scales.injection is None:
            return tf.ones_like(injection)
        rates = injection / self.scales.spread[self.scales.injection]
        return self.support([rates, graph["links"], graph["link_id"], graph["distance"]])

    def _relative(self, window: DailyRates, graph: Tensors, static: list[Any]) -> Tensors:
        support, months = self._support(window, graph), window.producing.shape[2]
        change = (support / support[:, :, months - 1 : months])[..., None]
        rates = filled(window.values, 0.0) / np.array(self.scales.spread, "float32")
        level = self._level(window, tf.gather(rates, self.scales.produced, axis=-1), change)
        return {**self._scaled_history(window, level, change, static)[0], "support": support[:, :, months:]}

    def _level(self, window: DailyRates, rates: Any, change: Any) -> Any:
        """What the well would have given in each month, on stream throughout and with today's support."""
        return rates / (tf.maximum(window.uptime, LEAST_UPTIME)[..., None] * change[:, :, : rates.shape[2]])

    def _latest(self, window: DailyRates, level: Any) -> Any:
        """The last month in which the well ran for long enough to tell its rate."""
        months, sound = level.shape[2], flag(window.uptime >= LEAST_UPTIME)
        latest = tf.argmax(flag(window.producing) * tf.range(1.0, months + 1) + months * sound, 2)
        return tf.reduce_sum(level * tf.one_hot(latest, months)[..., None], 2, keepdims=True)

    def _scaled_history(self, window: DailyRates, level: Any, change: Any, static: list[Any]) -> Any:
        """The features, and each well's scale."""
        scales, months = self.scales, window.producing.shape[2]
        typical = np.array(scales.spread, "float32")
        rates = filled(window.values, 0.0) / typical
        scale = self._scale(window, level)
        level = level[..., : scales.targets] / scale
        last = self._latest(window, level)
        departure = 3 * (level - last) * flag(window.uptime >= LEAST_UPTIME)[..., None]
        if scales.days_on in scales.known:
            anchor = tf.where(window.has_produced[..., None], last, NEW_WELL_ANCHOR)
        else:
            anchor = last * flag(window.producing[:, :, -1:, None])

        volumes = tf.gather(rates, scales.volumes, axis=-1)
        own = tf.math.divide_no_nan(volumes, tf.reduce_max(volumes, 2, keepdims=True))
        history = [
            departure,
            own,
            tf.asinh(volumes) / 2,
            tf.stack([window.uptime, flag(window.reported)], -1),
        ]
        if scales.levels:
            levels = self._scaled(window.values, scales.centre, scales.spread)
            history.append(tf.gather(levels, scales.levels, axis=-1) / 2)
        history = tf.concat(history, -1)

        size = change[:, :, months:, : scales.targets] * window.later_uptime[..., None] * window.later_days
        unit = size * scale * typical[: scales.targets]
        return {
            "history": history,
            "summary": tf.concat(
                [*self._summary(window, departure, last, own[..., 0]), history[:, :, -1], *static], -1
            ),
            "ahead": self._ahead(window),
            "unit": unit,
            "anchor": anchor * tf.ones_like(unit),
        }, scale

    def _scale(self, window: DailyRates, level: Any) -> Any:
        """Each well's recent peak, or for a well with no history, the mean of the others'."""
        peak = tf.reduce_max(level, 2, keepdims=True)
        # Water that has not broken through yet still needs a scale to grow on.
        peak = tf.maximum(peak, 0.01 * tf.reduce_max(peak, 3, keepdims=True))[..., : self.scales.targets]
        producers = tf.reduce_sum(flag(window.has_produced), 1, keepdims=True)[..., None]
        usual = tf.where(producers > 0, tf.reduce_sum(peak, 1, keepdims=True) / tf.maximum(producers, 1), 1.0)
        return tf.where(window.has_produced[..., None], peak, usual)

    def _summary(self, window: DailyRates, departure: Any, last: Any, own: Any) -> list[Any]:
        """The recent months side by side, which attention alone would have to learn to pick out."""
        parts = [
            last[:, :, 0],
            window.uptime[:, :, -4:],
            own[:, :, -12:],
            *tf.unstack(departure[:, :, -6:], axis=2),
        ]
        for months in (3, 6, departure.shape[2]):
            recent = departure[:, :, -months:]
            parts += [tf.reduce_mean(recent, 2), tf.reduce_max(recent, 2), tf.reduce_min(recent, 2)]
        parts += [tf.reduce_mean(part, 2, keepdims=True) for part in (window.uptime, flag(window.reported))]
        # A dip that the whole field shares is a shutdown, and passes.
        producers = flag(window.has_produced)
        field = tf.math.divide_no_nan(
            tf.reduce_sum(own, 1, keepdims=True), tf.reduce_sum(producers, 1, keepdims=True)
        )
        dip = tf.math.divide_no_nan(field, tf.reduce_max(field[:, :, -4:], 2, keepdims=True)) - 1
        return [*parts, 2 * dip[:, :, -2:] * producers]

    def _ahead(self, window: DailyRates) -> Any:
        scales = self.scales
        ones = tf.ones_like(window.later_uptime)
        step = tf.range(1.0, self.horizon + 1)
        parts = [ones * step / self.horizon, ones / step]
        for index in scales.known:
            later = window.later[..., index]
            if index == scales.days_on:
                parts += [window.later_uptime, tf.cumsum(1 - window.later_uptime, 2) / step]
            elif index not in scales.volumes:
                later, now = (
                    self._scaled(values, scales.centre[index], scales.spread[index])
                    for values in (later, window.values[:, :, -1:, index])
                )
                parts += [later / 2, later - now]
            # With the path, planned injection takes no other route, so more of it cannot mean less oil.
            elif index != scales.injection or self.support is None:
                parts.append(tf.asinh(filled(later, 0.0) / scales.spread[index]) / 2)
        return tf.stack(parts, -1)

    def get_config(self) -> dict[str, Any]:
        path = self.link_ids and {name: self.link_ids.get_config()[name] for name in ("wells", "pairs")}
        own = {"horizon": self.horizon, "relative": self.relative, "path": path}
        return {**super().get_config(), "scales": asdict(self.scales), **own}
