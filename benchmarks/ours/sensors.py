import json
import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import kerasforecast as kf
from benchmarks.datasets import ETT_HORIZON, ETT_ROWS, SENSOR_HORIZON, SENSORS, Setup
from benchmarks.ours.served import caller
from benchmarks.timing import median_ms, seconds
from kerasforecast.cli.main import main

BARE_STEPS = 24


def _train(file: Path, *options: object) -> dict[str, Any]:
    run = file.with_name("run")
    main(["train", "sensors", str(file), "--out", str(run), *map(str, options)], standalone_mode=False)
    return json.loads((run / "metrics.json").read_text())


def train(setup: Setup, name: str, seed: int) -> dict[str, float]:
    """The whole command, with its refit, report and run folder."""
    with tempfile.TemporaryDirectory() as folder:
        setup.readings(name).to_csv(file := Path(folder, "plant.csv"), index=False)
        metrics = _train(file, "--target", SENSORS[name], "--horizon", SENSOR_HORIZON, "--seed", seed)
    return {"coverage": metrics["coverage"], **{row: each["rmse"] for row, each in metrics["scores"].items()}}


def ett(setup: Setup, seed: int) -> dict[str, float]:
    table, (_, validation, test) = setup.ett(), ETT_ROWS
    model = kf.SensorForecaster(
        target=list(table.columns[1:]),
        horizon=ETT_HORIZON,
        validation_size=validation,
        test_size=test,
        refit=False,
        seed=seed,
    )
    return {row: each["rmse"] ** 2 for row, each in model.fit(table).metrics_["scores"].items()}


def _barely_trained(setup: Setup, name: str) -> kf.SensorForecaster:
    model = kf.SensorForecaster(target=SENSORS[name], horizon=SENSOR_HORIZON, epochs=1, refit=False)
    return model.fit(setup.readings(name))


def one_forecast(setup: Setup, name: str) -> dict[str, float]:
    model, recent = _barely_trained(setup, name), setup.readings(name).tail(200)
    return {"ms": median_ms(lambda: model.predict(recent))}


def one_request(setup: Setup, name: str) -> dict[str, float]:
    """Taken in turn with a bare network's."""
    import keras

    model = _barely_trained(setup, name)
    request = {port: array[:1] for port, array in model.example_.items()}
    columns, settings = request["readings"].shape[-1], model.config_.settings
    window = x = keras.Input((BARE_STEPS, columns), name="window")
    for _ in range(2):
        x = keras.layers.Conv1D(settings["filters"], 3, padding="same", activation="relu")(x)
    x = keras.layers.Bidirectional(keras.layers.LSTM(settings["units"]))(x)
    with tempfile.TemporaryDirectory() as folder:
        keras.Model(window, keras.layers.Dense(SENSOR_HORIZON)(x)).export(Path(folder, "bare"), verbose=False)
        calls = {
            "ms": caller(model.export(Path(folder, "ours")).path, request),
            "bare": caller(Path(folder, "bare"), {"window": np.ones((1, BARE_STEPS, columns), "float32")}),
        }
    laps = [{side: seconds(call) for side, call in calls.items()} for _ in range(2000)]
    return {side: 1000 * statistics.median(lap[side] for lap in laps) for side in calls}


def many_targets(setup: Setup) -> dict[str, float]:
    """30 targets among 50 simulated columns of 5,000 rows, 24 steps ahead: the whole command."""
    random = np.random.default_rng(0)
    sources = lfilter([1], [1, -0.95], random.normal(size=(5_000, 10)), axis=0)
    table = pd.DataFrame(sources @ random.normal(size=(10, 50)) + random.normal(size=(5_000, 50))).add_prefix(
        "s"
    )
    with tempfile.TemporaryDirectory() as folder:
        table.round(3).to_csv(file := Path(folder, "plant.csv"), index=False)
        _train(file, *(f"--target={name}" for name in table.columns[:30]), "--horizon", 24)
    return {}


def large(setup: Setup) -> dict[str, float]:
    """A million simulated rows of 30 sensors, from a CSV file. Memory peaks within two epochs."""
    import pyarrow
    import pyarrow.csv

    with tempfile.TemporaryDirectory() as folder:
        with (file := Path(folder, "plant.csv")).open("wb") as stream:
            for first in range(0, 1_000_000, 50_000):  # in pieces, so that writing does not set the peak
                piece = pd.DataFrame(np.random.default_rng(first).normal(100, 20, (50_000, 30))).add_prefix(
                    "s"
                )
                piece["time"] = pd.Timestamp("2020") + pd.to_timedelta(first + piece.index, "min")
                options = pyarrow.csv.WriteOptions(include_header=first == 0)
                pyarrow.csv.write_csv(pyarrow.table(piece), stream, options)
        _train(file, "--target", "s0", "--horizon", SENSOR_HORIZON, "--epochs", 2)
    return {}
