"""The simple forecasts that a model has to beat."""

import numpy as np
import pandas as pd

from kerasforecast.sensors.inputs.origins import history_length, season_lags
from kerasforecast.sensors.inputs.windows import Windows


def naive_forecasts(windows: Windows, origins: np.ndarray) -> dict[str, np.ndarray]:
    """The last value, and the value a season earlier: `[origins, steps, targets]`. Both must have arrived."""
    data, schema = windows.data, windows.schema
    middle = {index: np.mean(schema.ranges[""][name]) for index, name in enumerate(schema.columns.targets)}
    arrived = pd.DataFrame(windows.targets).groupby(data.series).shift(schema.hidden_rows)
    latest = arrived.groupby(data.series).ffill().fillna(middle).to_numpy()
    lags = season_lags([step + schema.hidden_rows for step in schema.steps], schema.season)
    lags = np.where(lags < history_length(data, origins)[:, None], lags, 0)
    return {
        "last value": np.repeat(latest[origins, None], len(schema.steps), axis=1),
        "seasonal": latest[origins[:, None] - lags],
    }
