"""Accuracy on real fields: the MAE of p50 over the last 24 months, 3 months ahead.

    python benchmarks/wells_fields.py FOLDER [--test] [--seeds 3] [--set KEY=VALUE]

FOLDER holds norne/ and mars-ursa/, each with production.csv and wells.csv. Without --test, the last
24 months are cut off first and the 24 before them are scored. LightGBM runs too if it is installed.
"""

import argparse
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import kerasforecast as kf
from kerasforecast.wells.field import Field
from kerasforecast.wells.requests import months_around

CASES = {
    "norne": ("norne", ()),
    "mars-ursa": ("mars-ursa", ()),
    "mars-ursa days_on": ("mars-ursa", "days_on"),
}
HORIZON, TESTED = 3, 24


def lightgbm_error(field: Field) -> float:
    """The calendar-day rate over the well's recent peak, from 12 lags, with an L1 loss."""
    import lightgbm

    origins = np.arange(len(field.months) - HORIZON)
    oil, test = field.column("oil"), len(field.months) - TESTED
    lags = months_around(oil / field.days, origins, -11, 0)
    running = lags[..., -1] > 0
    origin, lags = np.nonzero(running)[0], lags[running]
    peak = np.nanmax(lags, axis=1)
    errors = []
    for step in range(1, HORIZON + 1):
        inputs = [lags / peak[:, None]]
        if field.columns.known:
            inputs.append(months_around(field.column("days_on") / field.days, origins, -11, step)[running])
        x, actual = np.hstack(inputs), months_around(oil, origins, step, step)[running][:, 0]
        unit = peak * field.days[origin + step]
        train, scored = (origin + step < test) & ~np.isnan(actual), origin >= test - 1
        settings = {"objective": "l1", "learning_rate": 0.03, "num_leaves": 15, "verbose": -1}
        booster = lightgbm.train(settings, lightgbm.Dataset(x[train], (actual / unit)[train]), 300)
        errors.append(np.abs(booster.predict(x[scored]).clip(0) * unit[scored] - actual[scored]))
    return float(np.nanmean(errors))


def run(folder: Path, case: str, test: bool, seed: int, settings: dict[str, str]) -> dict[str, float]:
    name, known = CASES[case]
    table = pd.read_csv(folder / name / "production.csv")
    if not test:
        table = table[table["date"] < np.unique(table["date"])[-TESTED]]
    model = kf.WellForecaster(
        wells=folder / name / "wells.csv",
        horizon=HORIZON,
        known=known,
        test_size=TESTED,
        seed=seed,
        settings=settings,
    )
    field, start = model.read(table), time.perf_counter()
    model.fit(field)
    row = {"seconds": time.perf_counter() - start, "epochs": len(model.history_["loss"])}
    row |= {label: scores["mae"] for label, scores in model.metrics_["scores"].items()}
    if find_spec("lightgbm"):
        row["LightGBM"] = lightgbm_error(field)
    return row | {f"held: {kind}": share for kind, share in model.metrics_["coverage"].items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    given = parser.parse_args()
    settings = dict(pair.split("=") for pair in given.set)
    for case in CASES:
        rows = [run(given.folder, case, given.test, seed, settings) for seed in range(given.seeds)]
        print(f"\n{case}\n{pd.DataFrame(rows).agg(['mean', 'min', 'max']).round(2).to_string()}", flush=True)
