"""Has-GNN's Tables 2 and 3, with weighted in-degree as the label, beside the published R²."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from study import Study

import kerasforecast as kf
from kerasforecast.influence.simulator import network
from kerasforecast.search.report import readable

NETWORKS = {
    "health": "out.moreno_health_health",
    "highschool": "out.moreno_highschool_highschool",
    "oz": "out.moreno_oz_oz",
    "bitcoin-otc": "soc-sign-bitcoinotc.csv",
}
# Wu, Bu and Li (2025), doi:10.12404/j.issn.1671-1815.2403486: test R² on each of the networks, in order.
PUBLISHED = {
    "mlp": (0.587, 0.782, 0.485, 0.039),
    "chebnet": (0.618, 0.703, 0.488, -0.015),
    "gcn": (0.440, 0.771, 0.148, 0.007),
    "sage": (0.238, 0.610, 0.056, 0.009),
    "gat": (0.213, 0.492, 0.061, -0.038),
    "hopgnn": (0.040, 0.199, 0.001, 0.088),
    "hopgnn-heat": (0.083, 0.354, 0.001, 0.093),
    "digcn": (0.830, 0.765, 0.638, -0.009),
    "has-gnn": (0.833, 0.785, 0.712, 0.001),
}
WITH_HEAT = {"digcn": "has-gnn", "hopgnn": "hopgnn-heat"}
METRICS = ["mae", "mse", "medae", "r2"]


def run(study: Study, name: str, edges: Any) -> pd.Series:
    """Table 2's part for one network. Returns its column of Table 3."""
    default = kf.InfluenceRanker(labels="strength", split_seed=0)
    shared = study.tune(name, replace(default, recipe="paper"), edges)
    models = list(PUBLISHED)[-4 if study.quick else 0 :]
    found = study.compare(name, shared, edges, models)
    published = pd.DataFrame(PUBLISHED, index=list(NETWORKS)).T.get(name, {})
    study.show(name, f"Table 2, {name}", found, METRICS, **{"published R²": published})
    softmax = "heat_softmax", ("channels", "nodes")
    scores = study.other_reading(name, shared, edges, found, "r2", ["has-gnn"], *softmax)
    untuned = study.compare(f"{name}-default", default, edges, ["has-gnn"])
    study.show(f"{name}-default", f"{name}: the default recipe, untuned", untuned, METRICS)

    for plain, heated in WITH_HEAT.items():
        study.claim(name, scores, "r2", heated, plain)
    peers = found.table.set_index("model").loc[models].drop(["has-gnn", "hopgnn-heat", "digcn"])
    study.claim(name, scores, "r2", "has-gnn", peers["r2_mean"].idxmax())
    return readable(found, ["r2"]).set_index("model")["R²"][["digcn", "has-gnn", "hopgnn", "hopgnn-heat"]]


if __name__ == "__main__":
    study = Study("has-gnn", __doc__, networks=f"a folder with {', '.join(NETWORKS.values())}")
    folder: Path | None = study.args.networks
    if folder:
        sources = {name: folder / file for name, file in NETWORKS.items()}
    else:
        sources = {"simulated": network(nodes=60 if study.quick else 1000)["edges"]}
    columns = {name: run(study, name, edges) for name, edges in sources.items()}
    study.table("Table 3: R² without and with the heat layer", pd.DataFrame(columns).reset_index())
    study.finish()
