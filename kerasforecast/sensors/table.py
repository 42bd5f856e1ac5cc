"""The forecast table: a row for each origin, target and step."""

import numpy as np
import pandas as pd

from kerasforecast.sensors.layout import OUTPUTS
from kerasforecast.sensors.readings import Readings
from kerasforecast.training.protocol import Arrays


def forecast_table(data: Readings, origins: np.ndarray, times: pd.Index, values: Arrays) -> pd.DataFrame:
    """`times` holds each origin's steps in turn, and `values` are `[origins, steps, targets]`."""
    targets, steps = data.columns.targets, len(data.steps)
    origin, target, step = np.indices((len(origins), len(targets), steps), "int32").reshape(3, -1)
    columns = {
        "series": pd.Index(data.series_names)[data.series[origins]][origin],
        "target": pd.Index(targets)[target],
        "origin": data.times[origins][origin],
        "time": times[origin * steps + step],
        "step": np.array(data.steps)[step],
    }
    numbers = {
        name: values[name].transpose(0, 2, 1).ravel() for name in (*OUTPUTS, "actual") if name in values
    }
    return pd.DataFrame(columns | numbers, copy=False)
