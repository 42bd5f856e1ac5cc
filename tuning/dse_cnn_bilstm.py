"""DSE-CNN-BiLSTM beside five simpler networks, one step ahead, on a simulated furnace and two real plants."""

from dataclasses import replace

import pandas as pd
from study import Study

import kerasforecast as kf
from kerasforecast.sensors.furnace import furnace

MODELS = ["lstm", "gru", "cnn-lstm", "cnn-bilstm", "se-cnn-bilstm", "dse-cnn-bilstm"]
METRICS = ["rmse", "mae"]
ROWS, REAL_ROWS = 6_000, 3_000
SPACE = {"window": (4, 8, 12), "units": (16, 32), "filters": (16, 32)}
BUDGET = (
    f"At most 100 epochs, and {ROWS:,} rows of the furnace, as in the paper. Of a real plant, the first "
    f"{REAL_ROWS:,} rows. Windows of up to 12 steps, and up to 32 units and filters."
)


def run(study: Study, name: str, readings: pd.DataFrame, target: str) -> None:
    default = kf.SensorForecaster(target=target, horizon=1, test_size=0.2)
    paper = replace(default, recipe="paper", lookback=max(SPACE["window"]))
    models = [MODELS[0], MODELS[-1]] if study.quick else MODELS
    found = study.compare(name, paper, readings, models, search=True, space=SPACE)
    study.show(name, f"{name}: {target}, each model tuned", found, METRICS)
    scores = study.other_reading(name, paper, readings, found, "rmse", MODELS[-1:], "shared", (False, True))
    untuned = study.compare(f"{name}-default", default, readings, MODELS[-1:])
    study.show(f"{name}-default", f"{name}: the default recipe, untuned", untuned, METRICS)
    for simpler in models[:-1]:
        study.claim(name, scores, "rmse", MODELS[-1], simpler)


if __name__ == "__main__":
    study = Study(
        "dse-cnn-bilstm",
        __doc__,
        BUDGET,
        steel="the steelworks' readings, with the column Usage_kWh",
        debutanizer="the debutanizer's readings, with the column butane",
    )
    run(study, "simulated-furnace", furnace(rows=400 if study.quick else ROWS)["furnace"], "displacement")
    for name, target in {"debutanizer": "butane", "steel": "Usage_kWh"}.items():
        if file := getattr(study.args, name):
            run(study, name, pd.read_csv(file, nrows=REAL_ROWS), target)
    study.finish()
