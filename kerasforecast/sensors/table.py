"""The forecast table: a row for each origin, target and step."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.schema import OUTPUTS


def forecast_table(data: Readings, origins: np.ndarray, times: pd.Index, values: Arrays) -> pd.DataFrame:
    """`times` holds each origin's steps in turn, and `values` are `[origins, steps, targets]`."""
    targets, steps = data.columns.targets, len(data.steps)
    origin, target, step = np.indices((len(origins), len(targets), steps), "int32").reshape(3, -1)
    columns = {
        "series": pd.array(data.series_names, "str").take(data.series[origins][origin]),
        "target": pd.array(targets, "str").take(target),
        "origin": data.times.take(origins[origin]),
        "time": times.take(origin * steps + step),
        "step": np.array(data.steps)[step],
    }
    numbers = {
        name: values[name].transpose(0, 2, 1).ravel() for name in (*OUTPUTS, "actual") if name in values
    }
    return pd.DataFrame(columns | numbers, copy=False)
