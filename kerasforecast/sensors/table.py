"""The model's outputs as the forecast table."""

import numpy as np
import pandas as pd

from kerasforecast.core.findings import OK
from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.distribution import chance_above, table_from_band, weights_of
from kerasforecast.forecasting.quantiles import MEAN, QUANTILES
from kerasforecast.forecasting.table import CHANCE_ABOVE, STATUS, forecast_rows
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.schema import InputSchema

IMPORTANCE = "importance.csv"


def is_custom(schema: InputSchema, data: Readings) -> bool:
    """Whether the user asks for other quantiles, or another limit, than the model has outputs for."""
    return (data.quantiles, data.above) != (schema.levels, schema.above)


def with_quantiles(schema: InputSchema, data: Readings, outputs: Arrays) -> Arrays:
    """`outputs` with what the user asks for, read from the model's whole distribution."""
    if not is_custom(schema, data):
        return outputs
    outputs = {name: x for name, x in outputs.items() if name != CHANCE_ABOVE}
    table = (
        outputs.pop("quantiles") if schema.memory else table_from_band(*(outputs[n] for n in QUANTILES.names))
    )
    wanted = QUANTILES.including(data.quantiles)
    outputs = {
        name: table @ weights_of(level) for name, level in zip(wanted.names, wanted.levels, strict=True)
    } | outputs
    if data.above is not None:
        low, high = np.array([schema.bounds(target) for target in schema.columns.targets]).T
        outputs[CHANCE_ABOVE] = np.where(
            data.above < low, 1, chance_above(table, data.above) * (data.above < high)
        )
    return outputs


def forecast_table(data: Readings, origins: np.ndarray, times: pd.Index, values: Arrays) -> pd.DataFrame:
    """`times` holds each origin's steps in turn. Numbers in `values` are `[origins, steps, targets]`."""
    targets, steps, quantiles = data.columns.targets, len(data.steps), QUANTILES.including(data.quantiles)
    origin, target, step = np.indices((len(origins), len(targets), steps), "int32").reshape(3, -1)
    keys = (
        pd.array(data.series_names, "str").take(data.series[origins][origin]),
        pd.array(targets, "str").take(target),
        data.times.take(origins[origin]),
        times.take(origin * steps + step),
        np.array(data.steps)[step],
    )
    shape = values[MEAN].shape
    columns = {name: x.transpose(0, 2, 1).ravel() for name, x in values.items() if x.shape == shape}
    status = np.broadcast_to(values.get(STATUS, OK), (shape[0], shape[2]))
    columns[STATUS] = pd.array(status.ravel(), "str").take(origin * len(targets) + target)
    return forecast_rows(keys, columns, quantiles)
