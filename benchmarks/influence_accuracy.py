"""Influence accuracy on real networks: within each of the paper's four, and from those to two others.

    python benchmarks/influence_accuracy.py FOLDER [--test] [--splits 10] [--models has-gnn,mlp] [--transfer]

FOLDER holds the files as KONECT and SNAP publish them. Split seeds start at 1000, or at 0 with --test.
"""

import argparse
from pathlib import Path

import pandas as pd

import kerasforecast as kf

NETWORKS = {
    "Health": "out.moreno_health_health",
    "Highschool": "out.moreno_highschool_highschool",
    "Oz": "out.moreno_oz_oz",
    "Bitcoin OTC": "soc-sign-bitcoinotc.csv",
}
UNSEEN = ("Wiki-Vote.txt", "p2p-Gnutella31.txt")
METRICS = {"strength": "r2", "sir": "kendall_tau"}


def within(folder: Path, labels: str, models: list[str], seeds: range) -> pd.DataFrame:
    rows = []
    for name, file in NETWORKS.items():
        data = kf.InfluenceRanker(labels=labels).read(folder / file)
        for seed in seeds:
            scores = {}
            for model in models:
                scores |= kf.InfluenceRanker(model=model, seed=seed).fit(data).metrics_["scores"]
            rows += [(name, row, values[METRICS[labels]]) for row, values in scores.items()]
    table = pd.DataFrame(rows, columns=["network", "model", "score"])
    return table.pivot_table("score", "model", "network", ["mean", "std"], sort=False)


def transfer(folder: Path, seed: int) -> None:
    """Kendall's τ-b on SIR labels, among the nodes that have out-edges."""
    from kerasforecast.influence.evaluation import kendall

    unseen = {file: kf.InfluenceRanker().read(folder / file) for file in UNSEEN}
    trained = {
        "Health": kf.InfluenceRanker(seed=seed).fit(folder / NETWORKS["Health"]),
        "all four": kf.InfluenceRanker(seed=seed).fit([folder / file for file in NETWORKS.values()]),
    }
    for file, data in unseen.items():
        sends = data.feature("out_degree") > 0
        rows = {f"trained on {name}": model.trained_.values(data) for name, model in trained.items()}
        rows |= {name: data.feature(name) for name in ("spread", "out_degree")}
        for name, values in rows.items():
            print(f"{file:20} {name:20} {kendall(data.labels[sends], values[sends]):.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--splits", type=int, default=10)
    parser.add_argument("--models", default="has-gnn,mlp")
    parser.add_argument("--transfer", action="store_true")
    args = parser.parse_args()
    first = 0 if args.test else 1000
    if args.transfer:
        transfer(args.folder, first)
    else:
        for labels, metric in METRICS.items():
            table = within(args.folder, labels, args.models.split(","), range(first, first + args.splits))
            print(f"\n{labels}: {metric}\n{table.round(4).to_string()}", flush=True)
