"""Spoiling windows as a running plant does, so that the networks learn to lean on the other sensors."""

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.inputs.schema import InputSchema

DROPOUT, FREEZE, OFFSET, OUTAGE = range(4)


def spoil(window: Arrays, actual: np.ndarray, schema: InputSchema, random: np.random.Generator) -> None:
    """Give each window one fault, in place. `actual` is `[batch, steps, targets]`.

    A sensor drops out, freezes or is offset from some row on, or all rows before some row are missing. A
    target that is out now is forecast by other means, so its dropouts and freezes have ended. Its offset
    lasts.
    """
    readings, targets = window["readings"], len(schema.columns.targets)
    count, rows, _ = readings.shape
    unspoilt = (*schema.columns.known, *schema.labs)
    sensors = [index for index, name in enumerate(schema.inputs["readings"]) if name not in unspoilt]
    kind, each = random.integers(4, size=count), np.arange(count)
    since = np.exp(random.uniform(0, np.log(rows + 1), count)).astype(int)[:, None]  # short ones more often
    lags = np.arange(rows)[::-1]
    if sensors:
        channel = random.choice(np.array(sensors), count)
        values, is_target = readings[each, :, channel], channel < targets
        ended = np.where(is_target & (kind != OFFSET), random.integers(1, rows // 4 + 2, count), 0)[:, None]
        faulty = (ended <= lags) & (lags < ended + since)
        spread = np.ma.masked_invalid(values).std(axis=1).filled(0)
        offset = np.where(kind == OFFSET, random.normal(size=count) * spread, 0)
        stuck = values[each, faulty.argmax(axis=1)][:, None]
        values = np.where(faulty & (kind == FREEZE)[:, None], stuck, values + faulty * offset[:, None])
        readings[each, :, channel] = np.where(faulty & (kind == DROPOUT)[:, None], np.nan, values)
        actual[each[is_target], :, channel[is_target]] += offset[is_target, None]
    lost = (kind == OUTAGE)[:, None] & (lags >= since)
    readings[lost] = np.nan
    if "categories" in window:
        window["categories"][lost] = ""
