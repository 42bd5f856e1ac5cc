"""Planned injection on simulated floods: the MAE of p50, and how well the true links are found.

    python benchmarks/wells_flood.py [--first-seed 0] [--seeds 3] [--wells 50] [--months 120]

Each seed is another field. Defaults were chosen on seeds from 1000. --crm adds pywaterflood's CRM,
which must be installed and takes many minutes at 50 wells.
"""

import argparse
import time

import numpy as np
import pandas as pd

import kerasforecast as kf
from kerasforecast.wells.field import Field
from kerasforecast.wells.links import find_links, link_radius
from kerasforecast.wells.requests import months_around
from kerasforecast.wells.simulator import waterflood

HORIZON = 3


def crm_error(field: Field, test: int) -> float:
    """A CRM of each producer's liquid rate on stream, tied to the oil of its last three running months."""
    from pywaterflood import CRM

    origins = np.arange(test - 1, len(field.months) - HORIZON)
    oil, days = field.column("oil"), field.column("days_on")
    on_stream = np.where(field.producing, days, np.nan)
    liquid = (oil + field.column("water")) / on_stream
    injection = np.nan_to_num(field.column("injection") / field.days).astype(float)
    unit = np.nanmedian(liquid)  # its optimiser converges better on rates near 1
    liquid, injection = liquid / unit, injection / unit
    pairs = find_links(field, link_radius(field, 16), field.injectors, field.producers).pairs
    errors = []
    for well in np.flatnonzero(field.producers):
        ran = np.flatnonzero(field.producing[well])
        fitted, early = np.ones(len(field.months)), ran[ran < test]
        if len(early) >= 12:
            months = np.arange(early[0], len(field.months))
            near, count = injection[pairs[pairs[:, 1] == well, 0]].T[months], early[-1] - early[0] + 1
            rate = np.interp(months[:count], early, liquid[well, early])[:, None]
            clock = 1.0 + np.arange(len(months))
            crm = CRM(tau_selection="per-producer", constraints="up-to one").fit(
                rate, near[:count], clock[:count]
            )
            fitted[months] = crm.predict(near, clock)[:, 0]
        for origin in origins[oil[well, origins] > 0]:
            recent, later = ran[ran <= origin][-3:], origin + np.arange(1, HORIZON + 1)
            fraction = np.mean(oil[well, recent] / on_stream[well, recent] / fitted[recent])
            forecast = fraction * fitted[later] * days[well, later] * ~field.injecting[well, later]
            errors.append(np.abs(forecast - months_around(oil, np.array([origin]), 1, HORIZON)[0, well]))
    return float(np.nanmean(errors))


def run(seed: int, wells: int, months: int, settings: dict[str, str], crm: bool) -> dict[str, float]:
    tables, tested = waterflood(seed, wells, months), months // 5
    model = kf.WellForecaster(
        wells=tables["wells"],
        horizon=HORIZON,
        known=["injection", "days_on"],
        test_size=tested,
        settings=settings,
    )
    field, start = model.read(tables["production"]), time.perf_counter()
    model.fit(field)
    row = {"seconds": time.perf_counter() - start, "epochs": len(model.history_["loss"])}
    row |= {label: scores["mae"] for label, scores in model.metrics_["scores"].items()}
    if crm:
        row["CRM"] = crm_error(field, months - tested)
    found = model.sensitivities(tables["production"])[["injector", "producer", "sensitivity"]]
    # Every true link counts, with a sensitivity of zero if the model lacks it.
    ranks = tables["connectivity"].merge(found, how="left").fillna(0).corr("spearman", numeric_only=True)
    row["Spearman"] = ranks.loc["connectivity", "sensitivity"]
    row["Spearman of nearness"] = -ranks.loc["connectivity", "distance"]
    return row | {f"held: {kind}": share for kind, share in model.metrics_["coverage"].items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--wells", type=int, default=50)
    parser.add_argument("--months", type=int, default=120)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--crm", action="store_true")
    given = parser.parse_args()
    settings = dict(pair.split("=") for pair in given.set)
    seeds = range(given.first_seed, given.first_seed + given.seeds)
    table = pd.DataFrame([run(seed, given.wells, given.months, settings, given.crm) for seed in seeds], seeds)
    print(pd.concat([table, table.agg(["mean"])]).round(2).to_string())
