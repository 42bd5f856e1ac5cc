"""Ridge and LightGBM on lags of the readings."""

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from benchmarks.datasets import SENSOR_HORIZON, SENSORS, Setup, sensor_cuts

OWN_LAGS, OTHER_LAGS = 96, 8


class Lags:
    """A row for each origin. `y` is the target's change from its last value, at each step."""

    def __init__(self, setup: Setup, name: str) -> None:
        table = setup.readings(name)
        target = table.pop(SENSORS[name]).to_numpy()
        origins = np.arange(OWN_LAGS - 1, len(table) - SENSOR_HORIZON)
        self.calendar = np.empty((len(origins), 0))
        if "time" in table:
            times = pd.DatetimeIndex(table.pop("time"))[origins]
            self.calendar = np.column_stack([times.hour + times.minute / 60, times.dayofweek])
        now = target[origins, None]
        others = table.to_numpy()[origins[:, None] - np.arange(OTHER_LAGS)].reshape(len(origins), -1)
        self.x = np.hstack([now, target[origins[:, None] - np.arange(1, OWN_LAGS)] - now, others])
        self.y = target[origins[:, None] + np.arange(1, SENSOR_HORIZON + 1)] - now
        validation, test = sensor_cuts(len(table))
        self.train = origins + SENSOR_HORIZON < validation
        self.validation = (origins + 1 >= validation) & (origins + SENSOR_HORIZON < test)
        self.test = origins + 1 >= test

    def rmse(self, forecast: np.ndarray, part: np.ndarray) -> float:
        return float(np.sqrt(np.mean((forecast - self.y[part]) ** 2)))


def ridge(setup: Setup, name: str) -> dict[str, float]:
    lags = Lags(setup, name)
    x = np.hstack([lags.x, *(pd.get_dummies(column) for column in lags.calendar.T.astype(int))])
    x = StandardScaler().fit(x[lags.train]).transform(x)
    fits = [Ridge(10.0**power).fit(x[lags.train], lags.y[lags.train]) for power in range(5)]
    best = min(fits, key=lambda fit: lags.rmse(fit.predict(x[lags.validation]), lags.validation))
    return {"rmse": lags.rmse(best.predict(x[lags.test]), lags.test)}


def boosted(setup: Setup, name: str, seed: int) -> dict[str, float]:
    """A booster for each step, stopped on the validation rows."""
    lags = Lags(setup, name)
    x = np.hstack([lags.x, lags.calendar])
    settings = {"learning_rate": 0.07, "feature_fraction": 0.5, "max_bin": 63, "seed": seed, "verbose": -1}
    steps = []
    for y in lags.y.T:
        train, check = (lightgbm.Dataset(x[part], y[part]) for part in (lags.train, lags.validation))
        stop = lightgbm.early_stopping(20, verbose=False)
        steps.append(lightgbm.train(settings, train, 1000, [check], callbacks=[stop]).predict(x[lags.test]))
    return {"rmse": lags.rmse(np.column_stack(steps), lags.test)}
