"""The model's outputs as the forecast table."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.table import forecast_rows
from kerasforecast.sensors.data import Readings


def forecast_table(data: Readings, origins: np.ndarray, times: pd.Index, values: Arrays) -> pd.DataFrame:
    """`times` holds each origin's steps in turn, and `values` are `[origins, steps, targets]`."""
    targets, steps = data.columns.targets, len(data.steps)
    origin, target, step = np.indices((len(origins), len(targets), steps), "int32").reshape(3, -1)
    keys = (
        pd.array(data.series_names, "str").take(data.series[origins][origin]),
        pd.array(targets, "str").take(target),
        data.times.take(origins[origin]),
        times.take(origin * steps + step),
        np.array(data.steps)[step],
    )
    return forecast_rows(keys, {name: array.transpose(0, 2, 1).ravel() for name, array in values.items()})
