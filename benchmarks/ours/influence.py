from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import kerasforecast as kf
from benchmarks.datasets import NETWORKS, SEEDS, SIR_RUNS, Setup
from benchmarks.timing import seconds
from kerasforecast.core.protocol import FitOptions
from kerasforecast.influence import simulator
from kerasforecast.influence.algorithms import sir
from kerasforecast.influence.data import CENTRALITIES, FeaturedGraph
from kerasforecast.influence.inputs.split import split_nodes
from kerasforecast.influence.scoring.evaluate import kendall

SPLITS = 10
METRICS = {"strength": ("r2", r2_score), "sir": ("kendall_tau", kendall)}


def accuracy(setup: Setup, name: str, labels: str) -> dict[str, float]:
    """The mean of ten splits."""
    data, (metric, _) = kf.InfluenceRanker(labels=labels).read(setup.network(name)), METRICS[labels]
    rows: list[dict[str, float]] = [{} for _ in range(SPLITS)]
    for number, row in enumerate(rows):
        for model in ("has-gnn", "mlp"):
            scores = kf.InfluenceRanker(model=model, seed=setup.draw(number)).fit(data).metrics_["scores"]
            row |= {label: scores[label][metric] for label in (model, "linear")}
    table = pd.DataFrame(rows)
    return {**table.mean(), "spread": table["has-gnn"].std()}


def references(setup: Setup, name: str, labels: str) -> dict[str, float]:
    """scikit-learn's models. They run on our side, since they need the same labels and splits."""
    data, (_, score) = kf.InfluenceRanker(labels=labels).read(setup.network(name)), METRICS[labels]
    x, y, rows = _reference_features(data.members[0]), data.labels, []
    for seed in map(setup.draw, range(SPLITS)):
        split = split_nodes(data, None, seed)
        models = {
            # Clipped, or a feature that hardly varies in training throws a few test nodes far out.
            "ridge": make_pipeline(MinMaxScaler(clip=True), RidgeCV(np.logspace(-4, 2, 13))),
            "extra trees": ExtraTreesRegressor(max_features=0.5, random_state=seed),
        }
        fits = {label: model.fit(x[split.known], y[split.known]) for label, model in models.items()}
        rows.append({label: score(y[split.test], fit.predict(x[split.test])) for label, fit in fits.items()})
    return dict(pd.DataFrame(rows).mean())


def _reference_features(network: FeaturedGraph) -> np.ndarray:
    """Centralities, in- and out-degree and reciprocity, and their sums over out- and in-neighbours."""
    own = np.column_stack(
        [network.feature(name) for name in (*CENTRALITIES, "in_degree", "out_degree", "mutual")]
    )
    return np.hstack([own, network.edges @ own, network.edges.T @ own])


def transfer(setup: Setup) -> dict[str, float]:
    """Trained on the paper's four networks, and scored on the nodes of two others that have out-edges."""
    seen = kf.InfluenceRanker().read([setup.network(name) for name in list(NETWORKS)[:4]])
    models = [
        kf.InfluenceRanker(seed=setup.draw(number)).fit(seen).trained_.predictor for number in range(SEEDS)
    ]
    found: dict[str, Any] = {}
    for name in list(NETWORKS)[4:]:
        data = kf.InfluenceRanker().read(setup.network(name))
        sends = data.feature("out_degree") > 0
        found[name] = np.mean(
            [kendall(data.labels[sends], model.by_node(data)["predicted"][sends]) for model in models]
        )
        for feature in ("out_degree", "spread"):
            found[f"{name} {feature}"] = kendall(data.labels[sends], data.feature(feature)[sends])
    return found


def speed(setup: Setup, name: str) -> dict[str, float]:
    """Seconds for labels, features, and 900 steps with their tracing and validation."""
    warm = kf.InfluenceRanker(runs=1).read(simulator.network(nodes=20)["edges"])  # loads the compiled code
    warm.labels, warm.feature("degree")
    data = kf.InfluenceRanker(labels="strength").read(setup.network(name))
    network = data.members[0]
    found = {
        "labels": seconds(lambda: sir.outbreak_sizes(network.edges, network.epidemic, SIR_RUNS)),
        "features": seconds(lambda: network.centralities),
    }
    for model in ("gcn", "has-gnn"):
        ranker = kf.InfluenceRanker(model=model, recipe="paper", settings={"patience": 900})
        job = ranker.task.job(data, ranker._config())
        found[model] = seconds(lambda job=job: job.fit(FitOptions()))
    matrices = {key: getattr(network, key).tocoo() for key in ("edges", "first_order", "second_order")}
    np.savez(
        setup.handover("graph", name),
        **{key: np.stack(matrix.coords) for key, matrix in matrices.items()},
        **{f"{key}_values": matrix.data for key, matrix in matrices.items()},
        features=job.scaling.features(job.features),
        train=job.split.train,
        validation=job.split.validation,
        labels=data.labels,
        infection=network.epidemic.infection,
    )
    return found


def large(setup: Setup) -> dict[str, float]:
    """100,000 simulated nodes and a million edges: labels, features, training and scores."""
    edges = simulator.network(nodes=100_000, degree=11.0, community=200)["edges"]
    return {"minutes": seconds(lambda: kf.InfluenceRanker().fit(edges)) / 60}
