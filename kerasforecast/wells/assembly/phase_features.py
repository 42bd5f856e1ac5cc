"""The first layer of a model in which each phase answers injection in its own way."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.wells.assembly.daily_rates import DailyRates, filled, flag
from kerasforecast.wells.assembly.features import NEW_WELL_ANCHOR, Tensors, WellFeatures
from kerasforecast.wells.assembly.flood import LIQUID, Flood

WET = 0.2  # below this water cut, a well answers injection with less water than its links would bring
CHOKED = 1.25  # a well whose links would bring more than this times its liquid lifts only a part of that


@keras.saving.register_keras_serializable("kerasforecast")
class PhaseFeatures(WellFeatures):
    """`WellFeatures` with a `Flood` as its injection path, and with wells that have stopped set apart.

    Oil and gas change in proportion to their support. Water makes up the rest of the liquid that arrives.
    `liquids` gives the places of oil and water among the produced columns, or of the one that stands for
    both. `whole` is a unit of injection in theirs.

    A well that has stopped gets a `unit` of zero. Instead, `resting` is the volume that it would give at its
    last rate, and `rested` counts its months at rest. `coupling` is how much of the change that the network
    forecasts for one target is taken from another: [batch, wells, 1, taken from, changed].
    """

    def __init__(self, *, liquids: list[int], whole: float, **kwargs: Any) -> None:
        self.whole = whole
        super().__init__(**kwargs)
        self.liquids = liquids

    def _injection_path(self, links: int) -> keras.Layer:
        return Flood(links, 1 + len(self.scales.produced), self.whole, name="flood")

    def _window(self, request: Tensors) -> DailyRates:
        window, scales = super()._window(request), self.scales
        if self.relative and scales.injection in scales.known and scales.days_on not in scales.known:
            # With no time on stream to say so, a new well comes on where the plan has it inject nothing.
            planned = request["plan"][..., scales.known.index(scales.injection)]
            unseen = ~tf.reduce_any(window.reported, 2, keepdims=True) & ~window.alive
            window.may_produce |= (
                unseen & tf.equal(planned, 0) & ~tf.reduce_any(planned > 0, 2, keepdims=True)
            )
        return window

    def _resting(self, window: DailyRates) -> Any:
        stopped = window.has_produced & ~window.producing[:, :, -1:]
        return stopped & (self.scales.days_on not in self.scales.known)

    def _relative(self, window: DailyRates, graph: Tensors, static: list[Any]) -> Tensors:
        scales, months = self.scales, window.producing.shape[2]
        now, targets = slice(months - 1, months), slice(scales.targets)
        support = self._support(window, graph)
        change = tf.where(window.has_produced[..., None], support / support[:, :, now], 1.0)[..., 1:]
        level = self._level(window, tf.gather(filled(window.values, 0.0), scales.produced, axis=-1), change)
        last = self._latest(window, level)
        arriving = (support[..., LIQUID, None] - 1) * scales.spread[scales.injection or 0]
        added, water = tf.zeros_like(change), {}
        if len(self.liquids) == 2 and self.support is not None:
            level, added, water = self._water(window, level, last, change, arriving)

        typical = np.array(scales.spread, "float32")[scales.produced]
        features, scale = self._scaled_history(window, level / typical, change, static)
        scale *= typical[targets]
        anchor = features["anchor"] + tf.math.divide_no_nan(added[:, :, months:, targets], scale)
        fresh = self._new_well(
            window, (last * change + added)[:, :, months - 1 :], arriving[:, :, months - 1 :], scale
        )
        rest = flag(self._resting(window) & window.may_produce)[..., None]
        return {
            **features,
            **water,
            "anchor": tf.where(window.has_produced[..., None], anchor, fresh),
            "unit": features["unit"] * (1 - rest),
            "resting": rest * last[..., targets] * window.later_days,
            "rested": tf.argmax(flag(window.producing[:, :, ::-1]), 2, tf.int32),
            "last": last[:, :, 0],
            "support": support[:, :, months - 1],
        }

    def _water(self, window: DailyRates, level: Any, last: Any, change: Any, arriving: Any) -> Any:
        """The levels less what injection did to the water, what it adds in each month, and features."""
        months, targets = level.shape[2], self.scales.targets
        oil, water = (slice(place, place + 1) for place in self.liquids)
        is_water, producing = tf.one_hot(self.liquids[1], level.shape[3]), flag(window.producing)[..., None]
        liquid, today = last[..., oil] + last[..., water], arriving[:, :, months - 1 : months]
        wet = tf.minimum(tf.math.divide_no_nan(last[..., water], liquid) / WET, 1.0)
        driven = tf.math.divide_no_nan(today, liquid)
        lifted = CHOKED / tf.maximum(driven, CHOKED)
        oils = tf.concat([level[..., oil], last[..., oil] * tf.ones_like(change[:, :, months:, :1])], 2)
        added = (lifted * (arriving - today) - oils * (change[..., oil] - 1)) * wet * is_water
        level -= added[:, :, :months] * producing
        features = {"wet": wet[:, :, 0, 0], "lifted": lifted[:, :, 0, 0]}
        if max(self.liquids) < targets:
            # As far as injection sets the liquid, the oil that a well loses comes as water.
            turned = tf.minimum(driven, 1.0) * wet * is_water
            level += turned * (level[..., oil] - last[..., oil]) * producing
            features["coupling"] = turned[..., :targets, None] * tf.one_hot(self.liquids[0], targets)
        return level, added, features

    def _support(self, window: DailyRates, graph: Tensors) -> Any:
        injection = tf.concat([window.injection, window.later_injection], 2)
        if self.support is None or self.scales.injection is None:
            return tf.stack([tf.ones_like(injection)] * (1 + len(self.scales.produced)), -1)
        later = window.later_uptime * flag(window.may_produce & ~self._resting(window))
        rates, uptime = (
            injection / self.scales.spread[self.scales.injection],
            tf.concat([window.uptime, later], 2),
        )
        return self.support([rates, uptime, graph["links"], graph["link_id"], graph["distance"]])

    def _new_well(self, window: DailyRates, rates: Any, arriving: Any, scale: Any) -> Any:
        """Its anchor: what it draws from its neighbours, and its part of what injection leaves.

        `rates` and `arriving` run from the origin on. What it draws has the phases of the running wells.
        """
        running = flag(window.producing[:, :, -1:, None])
        field = tf.reduce_sum(tf.nn.relu(rates) * running, 1, keepdims=True)
        liquid = tf.reduce_sum(tf.gather(field, self.liquids, axis=-1), -1, keepdims=True)
        injected = tf.reduce_sum(arriving * running, 1, keepdims=True)
        drawn = (arriving * tf.math.divide_no_nan(field[..., : self.scales.targets], liquid))[:, :, 1:]
        own = tf.nn.relu(1 - tf.math.divide_no_nan(injected, liquid))[:, :, :1]
        return tf.math.divide_no_nan(drawn, scale) + own * NEW_WELL_ANCHOR

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "liquids": self.liquids, "whole": self.whole}
