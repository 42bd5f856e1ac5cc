"""RMSE against delay, with and without attention, on a simulated phosphorus plant.

With plant stages as the network's steps, as in the paper, at three noise levels; with time steps as its
steps, at the middle level.
"""

from collections.abc import Sequence
from dataclasses import replace

import matplotlib
import pandas as pd
from matplotlib.figure import Figure
from study import Study

import kerasforecast as kf
from kerasforecast.report.html import STYLE
from kerasforecast.runs.atomic import replacing
from kerasforecast.runs.tables import write_csv
from kerasforecast.search.report import with_spread
from kerasforecast.sensors.phosphorus import STAGES, phosphorus

PLAIN, ATTENTIVE = MODELS = ["seq2seq", "attention-seq2seq"]
DELAYS = (4, 12, 20)
NOISES = (0.02, 0.05, 0.1)  # half the width of the uniform noise, on values in [0, 1]
TUNED_DELAY, TUNED_NOISE = 12, 0.05
TIME_STEPS = 4
SPACE = {"window": [0], "units": [16, 32], "depth": [1, 2], "learning_rate": kf.Range(1e-3, 2e-2, log=True)}
BUDGET = f"At most the paper's 80 epochs, and two layers of 32 units. As steps, {TIME_STEPS} times are read."


def sweep(
    study: Study, layout: str, paper: kf.SensorForecaster, runs: Sequence[int], cases: list[tuple[float, int]]
) -> pd.DataFrame:
    """Each model is tuned once, and keeps those settings at every (noise, delay) of `cases`."""
    plants = {noise: phosphorus(runs=runs, noise=noise)["phosphorus"] for noise in NOISES}
    searched = study.compare(layout, paper, plants[TUNED_NOISE], MODELS, search=True, space=SPACE)
    tables = []
    for noise, delay in cases:
        case = f"{layout}-noise{noise}-delay{delay}"
        # The search's own case is in its folder already.
        folder = layout if (noise, delay) == (TUNED_NOISE, TUNED_DELAY) else case
        found = [
            study.compare(
                folder, replace(paper, delay=delay, settings=searched.settings[m]), plants[noise], [m]
            )
            for m in MODELS
        ]
        study.claim(case, pd.concat([each.scores for each in found]), "rmse", ATTENTIVE, PLAIN)
        table = pd.concat([each.table for each in found]).drop_duplicates("model")
        table = table[table["model"].isin([*MODELS, "last value"])]
        tables.append(
            table[["model", "rmse_mean", "rmse_std"]].assign(layout=layout, noise=noise, delay=delay)
        )
    study.settings[layout] = searched.settings
    return pd.concat(tables)


def draw(curves: pd.DataFrame) -> Figure:
    panels = curves.groupby(["layout", "noise"], sort=False)
    figure = Figure(figsize=(2.8 * len(panels), 3))
    (row,) = figure.subplots(1, len(panels), sharey=True, squeeze=False)
    for axes, ((layout, noise), panel) in zip(row, panels, strict=True):
        for model in MODELS:
            line = panel[panel["model"] == model]
            axes.errorbar(
                line["delay"], line["rmse_mean"], line["rmse_std"], marker="o", capsize=2, label=model
            )
        axes.set(title=f"Steps are {layout}; noise ±{noise}", xlabel="delay", xticks=DELAYS)
    row[0].set_ylabel("test RMSE (simulated data)")
    row[0].legend()
    return figure


if __name__ == "__main__":
    study = Study("attention-seq2seq", __doc__, BUDGET)
    runs = (300, 100, 100) if study.quick else (22_000, 4_000, 4_000)
    default = kf.SensorForecaster(
        target=[column for stage in STAGES for column in stage],
        time="step",
        series="run",
        delay=TUNED_DELAY,
        validation_size=runs[1],
        test_size=runs[2],
    )
    paper = replace(default, recipe="paper")
    layouts = {
        "stages": (replace(paper, stage=STAGES), [(noise, delay) for noise in NOISES for delay in DELAYS]),
        "times": (replace(paper, lookback=TIME_STEPS), [(TUNED_NOISE, delay) for delay in DELAYS]),
    }
    curves = pd.concat(
        sweep(study, layout, estimator, runs, [(TUNED_NOISE, TUNED_DELAY)] if study.quick else cases)
        for layout, (estimator, cases) in layouts.items()
    )
    write_csv(study.results / "rmse-by-delay.csv", curves)
    with matplotlib.rc_context(STYLE), replacing(study.results / "rmse-by-delay.svg") as scratch:
        draw(curves).savefig(scratch, metadata={"Date": None})
    curves["RMSE"] = list(map(with_spread, curves["rmse_mean"], curves["rmse_std"], strict=True))
    table = curves.pivot(index=["layout", "noise", "delay"], columns="model", values="RMSE")
    study.table("Test RMSE by delay", table.reset_index())

    plant = phosphorus(runs=runs, noise=TUNED_NOISE)["phosphorus"]
    untuned = study.compare("default", default, plant, [ATTENTIVE])
    title = f"The default recipe, untuned, at noise {TUNED_NOISE} and delay {TUNED_DELAY}"
    study.show("default", title, untuned, ["rmse"])
    study.finish()
