"""A request's raw volumes, read inside the model: daily rates, filled blanks and each well's role."""

from typing import Any

import numpy as np
import tensorflow as tf

from kerasforecast.layers.checks import require
from kerasforecast.wells.data import CARRY
from kerasforecast.wells.inputs.scales import Scales


def flag(condition: Any) -> Any:
    return tf.cast(condition, tf.float32)


def filled(values: Any, fallback: Any) -> Any:
    return tf.where(tf.math.is_nan(values), fallback, values)


def days_in_months(origin: Any, first: int, last: int) -> Any:
    """[batch, months] for the months `first` to `last` after an origin written as YYYYMM."""
    valid = (origin % 100 >= 1) & (origin % 100 <= 12) & (origin >= 100_001) & (origin <= 999_912)
    origin = require(valid, origin, "The origin must be a year and a month, such as 202403.")
    count = (origin // 100 * 12 + origin % 100 - 1)[:, None] + tf.range(first, last + 1)
    year, month = count // 12, count % 12
    leap = tf.equal(year % 4, 0) & (tf.not_equal(year % 100, 0) | tf.equal(year % 400, 0))
    days = tf.gather([31.0, 28.0, 31.0, 30.0, 31.0, 30.0, 31.0, 31.0, 30.0, 31.0, 30.0, 31.0], month)
    return days + flag(leap & tf.equal(month, 1))


class DailyRates:
    """Tensors of [batch, wells, months], or with a last axis of columns. `later` ones span the horizon.

    Volumes are rates per calendar day, and time on stream is the share of the month.
    """

    def __init__(self, request: dict[str, Any], scales: Scales, horizon: int) -> None:
        self.scales = scales
        months = request["history"].shape[2]
        days = days_in_months(request["origin"], 1 - months, horizon)[:, None, :, None]
        self.days, self.later_days = days[:, :, :months], days[:, :, months:]
        everything = list(range(len(scales.centre)))
        values = self._with_implied_zeros(
            self._per_day(self._reported(request["history"]), everything, self.days)
        )
        self.reported = ~tf.math.is_nan(values[..., 0])
        for _ in range(CARRY):
            values = filled(values, tf.concat([values[:, :, :1], values[:, :, :-1]], 2))
        self.values = values
        self.later = tf.repeat(values[:, :, -1:], horizon, 2)
        if scales.known:
            plan = self._per_day(request["plan"], scales.known, self.later_days)
            columns = tf.unstack(self.later, axis=-1)
            for place, index in enumerate(scales.known):
                columns[index] = filled(plan[..., place], columns[index])
            self.later = tf.stack(columns, -1)

        self.producing = self._produces(values)
        self.injection, self.later_injection = self._injection(values), self._injection(self.later)
        self.uptime, self.later_uptime = flag(self.producing), tf.ones_like(self.later_injection)
        if scales.days_on is not None:
            # Oil with no days on stream means that the days went unrecorded.
            recorded = filled(values[..., scales.days_on], 0.0)
            self.uptime *= tf.where(recorded > 0, tf.minimum(recorded, 1.0), 1.0)
        if scales.days_on in scales.known:
            carried = self.uptime[:, :, -1:]
            planned = filled(plan[..., scales.known.index(scales.days_on)], carried)
            self.later_uptime = tf.minimum(planned, 1.0)
        self.has_produced = tf.reduce_any(self.producing, 2, keepdims=True)
        self.alive = self.has_produced | tf.reduce_any(self.injection > 0, 2, keepdims=True)
        self.may_produce = self._may_produce()

    def _reported(self, history: Any) -> Any:
        """Placeholders and impossible cells are not reported, as when a file is read."""
        scales = self.scales
        if scales.codes is None:
            return history
        channels = []
        for index, values in enumerate(tf.unstack(history, axis=-1)):
            wrong = tf.reduce_any(values[..., None] == np.array(scales.codes[index], "float32"), -1)
            wrong |= tf.abs(values) > 1e15
            if index not in scales.levels:
                wrong |= values < 0
            if index == scales.days_on:
                wrong |= values > 1.1 * 31 * scales.full_day
            channels.append(tf.where(wrong, np.nan, values))
        return tf.stack(channels, -1)

    def _per_day(self, values: Any, columns: list[int], days: Any) -> Any:
        scales = self.scales
        for marker in scales.missing:
            values = tf.where(tf.equal(values, marker), np.nan, values)
        per_day, unit = scales.per_day(columns)
        wrong = ((values < 0) & per_day) | tf.math.is_inf(values)
        values = require(~wrong, values, "Volumes and time on stream must be finite and not negative.")
        return values / tf.where(per_day, days * unit, 1.0)

    def _with_implied_zeros(self, values: Any) -> Any:
        """Files leave a producer's injection blank, an injector's oil, and both for a shut well."""
        scales = self.scales
        columns = np.arange(len(scales.centre))
        produces = self._produces(values)
        shut = tf.zeros_like(produces)
        if scales.days_on is not None:
            shut = tf.equal(values[..., scales.days_on], 0)
        idle = shut | (self._injection(values) > 0)
        zero = (idle & ~produces)[..., None] & np.isin(columns, scales.produced)
        zero |= (produces | shut)[..., None] & (columns == scales.injection)
        return tf.where(zero, filled(values, 0.0), values)

    def _produces(self, values: Any) -> Any:
        return tf.reduce_any(tf.gather(values, self.scales.produced, axis=-1) > 0, -1)

    def _injection(self, values: Any) -> Any:
        if self.scales.injection is None:
            return tf.zeros_like(values[..., 0])
        return filled(values[..., self.scales.injection], 0.0)

    def _may_produce(self) -> Any:
        """False in the forecast months in which a well gives exactly nothing."""
        injecting = self.injection > 0
        order = tf.range(1.0, injecting.shape[2] + 1)
        injected_last = tf.reduce_max(order * flag(injecting), 2, keepdims=True)
        produced_last = tf.reduce_max(order * flag(self.producing), 2, keepdims=True)
        # One month with both is a conversion. More than one is a well that does both jobs.
        does_both = tf.reduce_sum(flag(injecting & self.producing), 2, keepdims=True) > 1
        injector = ((injected_last > 0) & (injected_last >= produced_last)) | (self.later_injection > 0)
        if self.scales.days_on in self.scales.known:
            # A well that has run for months and given nothing, such as a gas injector, is no new producer.
            months_on = tf.reduce_sum(flag(self.values[..., self.scales.days_on] > 0), 2, keepdims=True)
            running = (self.later_uptime > 0) & (self.has_produced | (months_on < 2))
        else:
            running = self.has_produced & ~tf.math.is_nan(self.values[:, :, -1:, 0])
        return running & (does_both | ~injector)
