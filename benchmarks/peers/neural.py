"""neuralforecast's NHITS and DLinear."""

from typing import Any

import numpy as np
import pandas as pd
from neuralforecast import NeuralForecast
from neuralforecast.models import NHITS, DLinear

from benchmarks.datasets import ETT_HORIZON, ETT_ROWS, SENSOR_HORIZON, SENSORS, Setup, sensor_cuts
from benchmarks.timing import median_ms

QUIET = {"enable_progress_bar": False, "logger": False, "enable_checkpointing": False}


def _nhits(setup: Setup, name: str, **options: Any) -> tuple[NeuralForecast, pd.DataFrame]:
    table = setup.readings(name).rename(columns={SENSORS[name]: "y"})
    calendar = {}
    if "time" in table:
        times = pd.DatetimeIndex(table.pop("time"))
        day = 2 * np.pi * (times.hour + times.minute / 60) / 24
        calendar = {"sin": np.sin(day), "cos": np.cos(day), "weekday": times.dayofweek}
    inputs = {"hist_exog_list": list(table.columns.drop("y")), "futr_exog_list": list(calendar)}
    model = NHITS(SENSOR_HORIZON, 96, scaler_type="standard", **inputs, **options, **QUIET)
    return NeuralForecast([model], freq=1), table.assign(unique_id=0, ds=table.index, **calendar)


def nhits(setup: Setup, name: str, seed: int) -> dict[str, float]:
    forecaster, table = _nhits(setup, name, random_seed=seed + 1, early_stop_patience_steps=3)
    validation, test = sensor_cuts(len(table))
    found = forecaster.cross_validation(
        table, val_size=test - validation, test_size=len(table) - test, n_windows=None
    )
    return {"rmse": np.sqrt(np.mean((found["NHITS"] - found["y"]) ** 2))}


def one_forecast(setup: Setup, name: str) -> dict[str, float]:
    """For a data set without a time column, so that nothing need be known ahead."""
    forecaster, table = _nhits(setup, name, max_steps=1)
    forecaster.fit(table)
    recent = table.tail(200)
    return {"ms": median_ms(lambda: forecaster.predict(recent))}


def dlinear(setup: Setup, seed: int) -> dict[str, float]:
    table = setup.ett().drop(columns="time").rename_axis("ds").reset_index()
    table = table.melt("ds", var_name="unique_id", value_name="y")
    options = {"learning_rate": 1e-3, "max_steps": 2000, "early_stop_patience_steps": 3}
    options["num_lr_decays"] = 1  # at the last step: the default for no decay is one that PyTorch refuses
    forecaster = NeuralForecast([DLinear(ETT_HORIZON, 336, random_seed=seed + 1, **options, **QUIET)], 1)
    found = forecaster.cross_validation(table, val_size=ETT_ROWS[1], test_size=ETT_ROWS[2], n_windows=None)
    return {"mse": np.mean((found["DLinear"] - found["y"]) ** 2)}
