from pathlib import Path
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
from benchmarks.rows.influence import UNSEEN
from benchmarks.timing import seconds
from kerasforecast.core.protocol import FitOptions
from kerasforecast.influence import simulator
from kerasforecast.influence.algorithms import sir
from kerasforecast.influence.algorithms.neighbourhood import neighbour_mean
from kerasforecast.influence.data import CENTRALITIES, FeaturedGraph
from kerasforecast.influence.inputs.split import split_nodes
from kerasforecast.influence.scoring.evaluate import kendall

SPLITS = 10
FEW_SPLITS = 5
OBSERVED = {"chameleon": ("visits", False), "twitch": ("views", True)}  # the label, and if it has attributes
METRICS = {"strength": ("r2", r2_score), "sir": ("kendall_tau", kendall)}


def accuracy(setup: Setup, name: str, labels: str) -> dict[str, float]:
    """The mean of ten splits."""
    data, (metric, _) = kf.InfluenceRanker(labels=labels).read(setup.network(name)), METRICS[labels]
    rows: list[dict[str, float]] = [{} for _ in range(SPLITS)]
    for number, row in enumerate(rows):
        for model in ("has-gnn", "mlp"):
            ranker = kf.InfluenceRanker(model=model, seed=setup.draw(number), refit=False)
            scores = ranker.fit(data).metrics_["scores"]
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
        [network.thorough.feature(name) for name in (*CENTRALITIES, "in_degree", "out_degree", "mutual")]
    )
    return np.hstack([own, network.edges @ own, network.edges.T @ own])


def transfer(setup: Setup) -> dict[str, float]:
    """Trained on the paper's four networks, and scored on the nodes of others that have out-edges."""
    seen = kf.InfluenceRanker().read([setup.network(name) for name in list(NETWORKS)[:4]])
    predictor = kf.InfluenceRanker(seed=setup.draw(0)).fit(seen).trained_.predictor
    found = {}
    for name in UNSEEN:
        data = kf.InfluenceRanker().read(setup.network(name) if name in NETWORKS else _file(setup, name))
        sends, outputs = data.feature("out_degree") > 0, predictor.by_node(data)
        actual, spread = data.labels[sends], 1 + data.feature("spread")[sends]
        for label, values in (("ours", outputs["predicted"][sends]), ("spread", spread)):
            found[f"{name} {label}"] = kendall(actual, values)
            found[f"{name} {label} error"] = 100 * np.abs(values - actual).mean() / actual.mean()
        found[f"{name} out_degree"] = kendall(actual, data.feature("out_degree")[sends])
    return found


def _file(setup: Setup, name: str) -> Path:
    return setup.data / "networks" / f"{name}.csv"


def _ranked(ranker: kf.InfluenceRanker, graph: Path) -> pd.DataFrame:
    """A user's whole job: train, and then rank the same graph without giving its tables again."""
    return ranker.fit(graph).predict(graph).astype({"node": int}).set_index("node").sort_index()


def _observed(setup: Setup, name: str) -> tuple[pd.Series, dict[str, Any]]:
    """log(1 + label) for every node, and the options that the network is read with."""
    label, has_attributes = OBSERVED[name]
    options = {"nodes": _file(setup, f"{name}-nodes"), "undirected": True} if has_attributes else {}
    return np.log1p(pd.read_csv(_file(setup, f"{name}-{label}"), index_col=0)[label].sort_index()), options


def observed(setup: Setup, name: str) -> dict[str, float]:
    """Given the labels of a random 60% of the nodes, and scored on the rest."""
    (truth, options), rows = _observed(setup, name), []
    for seed in map(setup.draw, range(FEW_SPLITS)):
        given = truth.sample(frac=0.6, random_state=seed)
        rest, row = truth.drop(given.index), {}
        for model in ("mlp", "digcn", "has-gnn"):
            ranker = kf.InfluenceRanker(model=model, labels=given, seed=seed, **options)
            table = _ranked(ranker, _file(setup, name)).loc[rest.index]
            row[model] = r2_score(rest, table["predicted"])
        scores = ranker.metrics_["scores"]
        row["band"] = 100 * rest.between(table["p10"], table["p90"]).mean()
        row["report"], row["network"] = scores[model]["r2"], scores[model]["r2"] - scores["stack"]["r2"]
        rows.append(row | {"graph": row["digcn"] - row["mlp"], "heat": row["has-gnn"] - row["digcn"]})
    table = pd.DataFrame(rows)
    return {**table.mean(), **table.std().add_suffix(" sd")}


def observed_references(setup: Setup, name: str) -> dict[str, float]:
    """Extra trees on the same splits, without and with the means of the neighbours' known labels."""
    (truth, options), rows = _observed(setup, name), []
    network = kf.InfluenceRanker(labels=truth, **options).read(_file(setup, name)).members[0]
    own = np.column_stack([network.feature(name) for name in (*CENTRALITIES, "in_degree", "out_degree")])
    if options:
        own = np.hstack([own, pd.read_csv(options["nodes"], index_col=0).sort_index().to_numpy(float)])
    sides = network.edges, network.edges.T
    x = np.column_stack([own, *(neighbour_mean(side, column) for side in sides for column in own.T)])
    for seed in map(setup.draw, range(FEW_SPLITS)):
        known = truth.index.isin(truth.sample(frac=0.6, random_state=seed).index)
        centred = np.where(known, truth - truth[known].mean(), 0)
        around = [side @ centred / np.maximum(side @ known, 1) for side in sides]
        row = {}
        for label, inputs in (("extra trees", x), ("with labels", np.column_stack([x, *around]))):
            trees = ExtraTreesRegressor(max_features=0.5, random_state=seed).fit(inputs[known], truth[known])
            row[label] = r2_score(truth[~known], trees.predict(inputs[~known]))
        rows.append(row)
    return dict(pd.DataFrame(rows).mean())


def chances(setup: Setup) -> dict[str, float]:
    """On congress, τ-b against a fresh simulation: from all simulated labels, and from 150 in a table."""
    graph, rows = _file(setup, "congress"), []
    network = kf.InfluenceRanker(probability="weight").read(graph).members[0]
    strength = pd.read_csv(graph).groupby("source")["weight"].sum().reindex(range(len(network.graph)))
    for seed in map(setup.draw, range(SEEDS)):
        fresh = sir.outbreak_sizes(network.edges, network.epidemic, network.runs, seed + 1)[0]
        given = pd.Series(network.labels).sample(150, random_state=seed)
        row = {"out-weights": kendall(fresh, strength.fillna(0).to_numpy())}
        for label, options in {
            "simulated": {"probability": "weight"},
            "table": {"probability": "weight", "labels": given},
            "as weights": {"weight": "weight", "labels": given},
        }.items():
            predicted = _ranked(kf.InfluenceRanker(seed=seed, **options), graph)["predicted"]
            predicted = predicted.drop(given.index if "labels" in options else [])
            row[label] = kendall(fresh[predicted.index], predicted.to_numpy())
        rows.append(row)
    return dict(pd.DataFrame(rows).mean())


def growth(setup: Setup) -> dict[str, float]:
    """How many times as long a trained model takes to rank 10,000 simulated nodes as 1,000."""
    own, small, large = (simulator.network(*each)["edges"] for each in enumerate((300, 1_000, 10_000)))
    ranker = kf.InfluenceRanker(epochs=1, refit=False).fit(own)
    ranker.predict(small)
    return {"times": seconds(lambda: ranker.predict(large)) / seconds(lambda: ranker.predict(small))}


def speed(setup: Setup, name: str) -> dict[str, float]:
    """Seconds for labels, features, and 900 steps with their tracing and validation."""
    warm = kf.InfluenceRanker(runs=1).read(simulator.network(nodes=20)["edges"])  # loads the compiled code
    warm.labels, warm.feature("degree")
    data = kf.InfluenceRanker(labels="strength").read(setup.network(name))
    network = data.members[0]
    found = {
        "labels": seconds(lambda: sir.outbreak_sizes(network.edges, network.epidemic, SIR_RUNS)),
        "features": seconds(lambda: network.thorough.centralities),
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
