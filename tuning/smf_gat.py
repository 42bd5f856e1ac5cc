"""SMF-GAT's ablation and comparison, one month ahead, on a simulated waterflood and on Norne."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import pandas as pd
from study import Study

import kerasforecast as kf
from kerasforecast.report.tables import score_table
from kerasforecast.search.report import with_spread
from kerasforecast.search.results import Comparison
from kerasforecast.wells.simulator import waterflood

ABLATION = ["gat", "s-gat", "sm-gat", "smf-gat"]
PEERS = ["lstm", "gru", "ggnn", "smf-gat"]
METRICS = ["mae", "mse", "r2"]
# Without skip connections a model can take this many short epochs to leave its first plateau.
PLATEAU = 150
BUDGET = f"At most 800 epochs, with a patience of 40, or of {PLATEAU} in the simulated field's ablation."


def on_training_months(found: Comparison) -> pd.DataFrame:
    rows = {}
    for model, runs in found.details.items():
        scores = pd.DataFrame([run["train"] for run in runs])
        rows[model] = {name: with_spread(scores[name].mean(), scores[name].std()) for name in METRICS}
    return score_table(rows)


def run(study: Study, name: str, production: Any, wells: Any, test_months: int, patience: int) -> None:
    default = kf.WellForecaster(wells=wells, test_size=test_months, settings={"no_edges_baseline": False})
    paper = replace(default, recipe="paper")
    # The ablation shares the search that smf-gat has in the comparison, so both use one folder.
    peers, steps = (PEERS[-2:], ABLATION[-2:]) if study.quick else (PEERS, ABLATION)
    comparison = study.compare(name, paper, production, peers, search=True)
    shared = study.tune(name, paper, production)
    shared = replace(shared, settings={**(shared.settings or {}), "patience": patience})
    ablation = study.compare(f"{name}-ablation", shared, production, steps)
    for title, found in (("ablation", ablation), ("comparison", comparison)):
        study.show(f"{name}-{title}", f"{name}: {title}, test months", found, METRICS)
        study.table(f"{name}: {title}, training months", on_training_months(found))
    order = "positions", (False, True)  # whether the attention can tell the months' order
    stepwise = study.other_reading(
        f"{name}-ablation", shared, production, ablation, "mae", steps[-2:], *order
    )
    compared = study.other_reading(name, paper, production, comparison, "mae", PEERS[-1:], *order)
    untuned = study.compare(f"{name}-default", default, production, ["smf-gat"])
    study.show(f"{name}-default", f"{name}: the default recipe, untuned", untuned, METRICS)

    for simpler, fuller in pairwise(steps):
        study.claim(name, stepwise, "mae", fuller, simpler)
    for graph in ("ggnn", "smf-gat"):
        for recurrent in peers[:-2]:
            study.claim(name, compared, "mae", graph, recurrent)
    study.claim(name, compared, "mae", "smf-gat", "ggnn")


if __name__ == "__main__":
    study = Study("smf-gat", __doc__, BUDGET, norne="a folder with Norne's production.csv and wells.csv")
    field = waterflood(wells=25 if study.quick else 296, months=27)
    run(study, "simulated", field["production"], field["wells"], test_months=3, patience=PLATEAU)
    if norne := study.args.norne:
        run(study, "norne", norne / "production.csv", norne / "wells.csv", test_months=12, patience=40)
    study.finish()
