"""RMSE of a sensor model on four public data sets, twelve steps ahead, beside the baselines.

    python benchmarks/sensors_accuracy.py FOLDER [--test] [--seeds 3] [--set KEY=VALUE]

Without --test it scores the development cut: each file without its last 20%, split again in the same way.
"""

import argparse
import time
from pathlib import Path

import pandas as pd

import kerasforecast as kf

TARGETS = {"steel": "Usage_kWh", "turbine": "NOX", "ETTh1": "OT", "sru": "y1"}


def measure(folder, name, test=False, seed=0, **options):
    table = pd.read_csv(Path(folder) / f"{name}.csv")
    if not test:
        table = table[: len(table) - round(0.2 * len(table))]
    start = time.process_time()
    model = kf.SensorForecaster(target=TARGETS[name], horizon=12, seed=seed, **options).fit(table)
    scores = {row: values["rmse"] for row, values in model.metrics_["scores"].items()}
    epochs = len(model.history_["loss"])
    return {
        "data": name,
        **scores,
        "coverage": model.metrics_["coverage"],
        "epochs": epochs,
        "cpu s": time.process_time() - start,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds steel.csv, turbine.csv, ETTh1.csv and sru.csv")
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--model")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    options = {
        "model": args.model,
        "recipe": args.recipe,
        "settings": dict(pair.split("=") for pair in args.set),
    }
    rows = [
        measure(args.folder, name, args.test, seed, **options)
        for name in TARGETS
        for seed in range(args.seeds)
    ]
    print(pd.DataFrame(rows).groupby("data", sort=False).mean().to_string(float_format="{:.4g}".format))
