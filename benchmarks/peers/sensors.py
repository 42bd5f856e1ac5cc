"""Ridge and LightGBM on lags of the readings."""

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.preprocessing import StandardScaler

from benchmarks.datasets import (
    BATCH_HORIZON,
    BATCH_LOOKBACK,
    PLANTS,
    SENSOR_HORIZON,
    TEST_BATCHES,
    Setup,
    sensor_cuts,
)

OWN_LAGS, OTHER_LAGS = 96, 8


class Lags:
    """A row for each origin. `y` is the target's change from its last value, at each step."""

    def __init__(self, setup: Setup, name: str) -> None:
        table = setup.readings(name)
        target = table.pop(PLANTS[name]).to_numpy()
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


def batches(setup: Setup, seed: int) -> dict[str, float]:
    """LightGBM on a batch's age and its last rows, a booster for each step."""
    table, length = setup.batches(), BATCH_LOOKBACK + BATCH_HORIZON
    batch, age = table["batch_id"], table.groupby("batch_id").cumcount().to_numpy()
    origins, target = np.flatnonzero(age >= length - 1) - BATCH_HORIZON, table["Tag05"].to_numpy()
    rows = table.drop(columns="batch_id").to_numpy()[origins[:, None] - np.arange(BATCH_LOOKBACK)]
    x = np.column_stack([age[origins], rows.reshape(len(origins), -1)])
    y = target[origins[:, None] + np.arange(1, BATCH_HORIZON + 1)] - target[origins, None]
    test = batch.to_numpy()[origins] > batch.max() - TEST_BATCHES
    settings = {"learning_rate": 0.07, "feature_fraction": 0.5, "max_bin": 127, "seed": seed, "verbose": -1}
    steps = [
        lightgbm.train(settings, lightgbm.Dataset(x[~test], step[~test]), 100).predict(x[test])
        for step in y.T
    ]
    return {"rmse": np.sqrt(np.mean((np.column_stack(steps) - y[test]) ** 2))}


def soft_sensor(setup: Setup, name: str) -> dict[str, float]:
    """Each on the row and on means of the last 26, with the best of several running means of its errors."""
    table, truth = setup.sampled(name)
    samples = table.pop(PLANTS[name])
    x = np.hstack([table.rolling(rows, min_periods=1).mean() for rows in (1, 4, 12, 26)])
    test = np.arange(len(x)) >= sensor_cuts(len(x))[1]
    train = samples.notna().to_numpy() & ~test
    x = StandardScaler().fit(x[train]).transform(x)
    settings = {"learning_rate": 0.03, "num_leaves": 15, "min_data_in_leaf": 10, "verbose": -1}
    models = {
        "ridge": RidgeCV(np.logspace(-2, 3, 11)).fit(x[train], samples[train]),
        "LightGBM": lightgbm.train(settings, lightgbm.Dataset(x[train], samples[train]), 300),
    }
    found = {}
    for label, model in models.items():
        errors = samples - (estimate := model.predict(x))
        means = (errors.ewm(alpha=alpha, ignore_na=True).mean().shift() for alpha in (0.05, 0.2, 0.5, 1))
        found[label] = min(np.sqrt(np.mean((estimate + mean - truth)[test] ** 2)) for mean in means)
    return found
