"""The task as a user meets it."""

import json
from dataclasses import asdict

import keras
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import kerasforecast as kf
from kerasforecast.core.protocol import FitOptions
from kerasforecast.influence import data as graph_data
from kerasforecast.influence import simulator
from kerasforecast.influence.algorithms import centrality
from kerasforecast.influence.inputs.split import split_nodes
from kerasforecast.influence.scoring.evaluate import kendall
from kerasforecast.influence.task import TASK
from kerasforecast.training.settings import make_config
from tests.influence.helpers import networks

pytestmark = pytest.mark.filterwarnings("ignore:The ranking of")

EDGES = simulator.network(0, nodes=200)["edges"]
OTHER = simulator.network(1, nodes=350, degree=4)["edges"]
SMALL = {"width": 8, "depth": 1}


def linear_path(data):
    """A trained model whose network is still at its start, which takes no fit."""
    return TASK.job(data, make_config(TASK, "mlp", "default", SMALL)).finish()


@pytest.fixture(scope="module")
def run(tmp_path_factory, cli):
    folder = tmp_path_factory.mktemp("influence")
    best = EDGES["source"].value_counts().index
    EDGES.replace({best[0]: "<script>$x_$", best[1]: "=1+1"}).to_csv(folder / "edges.csv", index=False)
    result = cli(
        "train", "influence", folder / "edges.csv", "--out", folder / "run", "--epochs", 3, "--runs", 2000
    )
    assert result.exit_code == 0, result.output
    return folder / "run"


@pytest.fixture(scope="module")
def model(run):
    return kf.load(run)


def test_a_run_holds_scores_beside_baselines(run):
    metrics, table = json.loads((run / "metrics.json").read_text()), pd.read_csv(run / "test_predictions.csv")
    scores = metrics["scores"]
    assert list(table) == ["node", "predicted", "rank", "actual", "p10", "p90"] and len(table) == 80
    assert list(scores)[:3] == ["has-gnn", "linear", "degree"]
    assert scores["has-gnn"]["mae"] == pytest.approx(
        (table["predicted"] - table["actual"]).abs().mean(), rel=1e-4
    )
    assert scores["has-gnn"]["kendall_tau"] > max(0.9, scores["out-degree"]["kendall_tau"])
    assert metrics["coverage"] == table["actual"].between(table["p10"], table["p90"]).mean() > 0.7
    assert metrics["alpha"] != 1 != metrics["beta"]


def test_the_report_keeps_names_as_text(run):
    report = (run / "report.html").read_text()
    assert "&lt;script&gt;$x_$" in report and "<script>$" not in report
    for part in (
        "Predicted against actual",
        "most influential nodes",
        "The network",
        "alpha",
        "beta",
        "seeds",
    ):
        assert part in report


def test_an_unseen_graph_is_ranked_and_its_sinks_score_exactly_one(model):
    table = model.predict(OTHER)
    data = networks(OTHER, runs=2000)
    actual = pd.Series(data.labels, data.members[0].graph.ids)[table["node"]]
    assert table["rank"].is_monotonic_increasing and table["rank"].iloc[0] == 1
    assert kendall(actual.to_numpy(), table["predicted"].to_numpy()) > 0.85
    sinks = ~table["node"].isin(OTHER["source"])
    assert sinks.any() and ((table["predicted"] == 1) == sinks).all()
    assert model.backtest(OTHER).scores["has-gnn"]["mae"] == pytest.approx(
        np.abs(actual.to_numpy() - table["predicted"]).mean()
    )


@pytest.mark.parametrize(
    "graph",
    [nx.watts_strogatz_graph(150, 6, 0.1, seed=0), nx.caveman_graph(12, 9), nx.gnc_graph(300, seed=0)],
)
def test_on_a_graph_of_another_kind_it_is_no_worse_than_the_spread_estimate(model, graph):
    with pytest.warns(kf.DataWarning, match="rests mostly on a message-passing estimate"):
        table = model.predict(graph).sort_values("node")
    data = networks(graph)
    actual, predicted, spread = data.labels, table["predicted"].to_numpy(), 1 + data.feature("spread")
    assert not kendall(actual, predicted) < kendall(actual, spread) - 0.001
    assert np.abs(predicted - actual).mean() <= np.abs(spread - actual).mean() + 1e-4
    assert predicted.mean() == pytest.approx(actual.mean(), rel=0.1)
    assert ((table["p10"] <= actual) & (actual <= table["p90"])).mean() > 0.6


def test_the_training_graph_is_familiar_and_needs_no_pilot():
    data = networks(EDGES, runs=100)
    predictor = linear_path(data).predictor
    assert (predictor.by_node(data)["familiarity"] == 1).all()
    assert not predictor.request(data)["pilot"].any()
    assert predictor.request(networks(EDGES, infection=0.3))["pilot"].any()


def test_each_edges_own_chance_sets_the_labels_and_reaches_other_graphs(model):
    stars = [("A", f"a{n}", 0.001) for n in range(40)] + [("B", f"b{n}", 0.9) for n in range(6)]
    edges = pd.DataFrame(stars, columns=["source", "target", "probability"])
    data = networks(edges)
    labels = pd.Series(data.labels, data.members[0].graph.ids)
    assert labels[["A", "B"]].tolist() == pytest.approx([1.04, 6.4], abs=0.03)
    assert model.predict(edges)[:2].set_index("node")["predicted"].to_dict() == pytest.approx(
        {"B": 6.4, "A": 1.04}, abs=0.05
    )


AWKWARD = {
    "one edge": nx.DiGraph([(0, 1)]),
    "chain": nx.path_graph(30, nx.DiGraph),
    "cycle": nx.cycle_graph(12, nx.DiGraph),
    "star": nx.DiGraph((0, leaf) for leaf in range(1, 90)),
    "complete": nx.complete_graph(70, nx.DiGraph),
    "scattered": nx.from_dict_of_lists({0: [0, 1], 1: [0], 2: [3], 4: [4], 5: [], 6: [], 7: [2]}, nx.DiGraph),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_graphs_are_ranked(model, name):
    table = model.predict(AWKWARD[name])
    assert sorted(table["node"]) == sorted(AWKWARD[name])
    assert table["predicted"].between(1, len(table)).all()


@pytest.mark.parametrize(
    ("name", "labels"), [("star", "sir"), ("complete", "strength"), ("scattered", "sir")]
)
def test_awkward_graphs_are_trained_on(name, labels):
    model = kf.InfluenceRanker(
        model="mlp", labels=labels, epochs=1, settings=SMALL, runs=100, refit=False
    ).fit(AWKWARD[name])
    assert np.isfinite(model.predict(AWKWARD[name])["predicted"]).all()
    assert model.evaluation_.sections()


def test_no_test_label_reaches_the_model():
    data = networks(EDGES, runs=200)
    labels = pd.Series(data.labels, data.members[0].graph.ids)
    spoiled = labels.copy()
    spoiled.iloc[split_nodes(data, None, 0).test] = -1e6

    def fitted(labels):
        job = TASK.job(
            networks(EDGES, labels=labels), make_config(TASK, "has-gnn", "default", SMALL | {"epochs": 2})
        )
        job.fit(FitOptions())
        trained = job.finish()
        return (
            asdict(trained.predictor.schema),
            job.validation_error(),
            [w.tolist() for w in trained.keras_model.get_weights()],
        )

    assert fitted(labels) == fitted(spoiled)


def test_weights_reach_the_labels_but_not_the_model(model):
    plain, heavy = (networks(edges, labels="strength") for edges in (EDGES, EDGES.assign(weight=9)))
    assert not np.array_equal(plain.labels, heavy.labels)
    np.testing.assert_equal(model.trained_.predictor.request(plain), model.trained_.predictor.request(heavy))


@pytest.mark.parametrize("form", ["plain", "log", "outbreak", "per-edge"])
def test_a_table_of_some_labels_finds_its_form_and_ranks_the_rest(form):
    data = networks(OTHER, runs=1000)
    truth = {
        "plain": 5 - 3 * np.log1p(data.feature("degree") / 3),
        "log": -((1 + data.feature("degree")) ** 3),
        "outbreak": data.labels,
        "per-edge": networks(OTHER, labels="strength").labels,
    }[form]
    data = networks(OTHER, labels=pd.Series(truth, data.members[0].graph.ids)[::2], weight="none")
    trained = linear_path(data)
    assert trained.predictor.schema.label_form == form
    assert kendall(truth[1::2], trained.predictor.by_node(data)["predicted"][1::2]) > 0.85


def test_backtest_uses_the_kind_of_label_that_was_learned():
    trained = linear_path(networks(EDGES, labels="strength"))
    table = TASK.backtest(trained, trained.predictor.read(OTHER, TASK.options()), None).predictions.set_index(
        "node"
    )
    assert table["actual"].sum() == OTHER["weight"].sum()


def test_a_loaded_run_does_not_train_again_on_other_labels(tmp_path):
    def reloaded(labels):
        model = kf.InfluenceRanker(model="mlp", labels=labels, epochs=1, refit=False).fit(OTHER)
        return kf.load(model.save(tmp_path / "run", overwrite=True))

    assert reloaded("strength").read(OTHER).label_kind == "strength"
    with pytest.raises(kf.InputError, match="trained with a table of labels"):
        reloaded(OTHER.groupby("target")["weight"].sum()).fit(OTHER)


def test_several_graphs_with_refit():
    model = kf.InfluenceRanker(runs=300, epochs=1, settings=SMALL, refit=True).fit([EDGES, OTHER])
    assert model.evaluation_.predictions["graph"].nunique() == 2
    assert model.metrics_["scores"]["has-gnn"]["kendall_tau"] > 0.85
    both = model.predict([EDGES, OTHER])
    np.testing.assert_array_equal(both["predicted"][200:], model.predict(OTHER)["predicted"])
    with pytest.raises(kf.InputError, match="trains on one graph"):
        kf.InfluenceRanker(recipe="paper").fit([EDGES, OTHER])


def test_keras_callbacks_and_a_mirrored_strategy():
    losses = []
    watch = keras.callbacks.LambdaCallback(on_epoch_end=lambda _, logs: losses.append(logs["loss"]))
    with tf.distribute.MirroredStrategy(["CPU:0"]).scope():
        model = kf.InfluenceRanker(model="digcn", runs=100, epochs=2, settings=SMALL).fit(
            EDGES, callbacks=[watch]
        )
    assert losses[1] < losses[0]
    assert len(model.predict(EDGES)) == 200


def test_features_and_labels_are_computed_once_for_many_jobs(monkeypatch):
    data = networks(EDGES, runs=100)
    TASK.job(data, make_config(TASK, "has-gnn", "default", SMALL))
    for name in ("centrality", "sir", "operators", "spread_estimates"):
        monkeypatch.setattr(graph_data, name, None)
    assert len(TASK.job(data, make_config(TASK, "digcn", "paper", SMALL, seed=1)).labels) == 120


def test_measured_labels_keep_exact_distances_on_their_own_graph_where_others_are_sampled(monkeypatch):
    exact = networks(EDGES).feature("betweenness").astype(np.float32)
    monkeypatch.setattr(centrality, "EXACT_NODES", 50)
    monkeypatch.setattr(centrality, "PIVOTS", 20)
    for labels, graph, is_exact in [
        ("strength", EDGES, True),
        ("strength", OTHER, False),
        ("sir", EDGES, False),
    ]:
        predictor = linear_path(networks(graph, labels=labels, runs=10)).predictor
        assert (predictor.request(networks(EDGES))["features"][0, :, 2] == exact).all() == is_exact


def test_mistakes_exit_with_a_message(cli, run, tmp_path):
    (tmp_path / "empty.txt").write_text("# no edges yet\n")
    (tmp_path / "unknown.csv").write_text("node,value\nnobody,1\n")
    (tmp_path / "few.csv").write_text("node,value\n=1+1,1\n")
    edges = run.parent / "edges.csv"
    for words, message in [
        ([tmp_path / "empty.txt"], "empty.txt"),
        ([edges, "--labels", tmp_path / "unknown.csv"], "'nobody'"),
        ([edges, "--labels", tmp_path / "few.csv"], "at least 3"),
        ([edges, "--set", "heat_softmax=rows", "--runs", 10], "'channels' or 'nodes'"),
    ]:
        result = cli("train", "influence", *words, "--out", tmp_path / "run")
        assert result.exit_code == 2 and message in result.stderr


def test_a_backtest_on_the_training_graph_says_that_it_flatters(model, run):
    with pytest.warns(kf.DataWarning, match="trained on this graph"):
        model.backtest(run.parent / "edges.csv")
    with pytest.raises(kf.InputError, match="learned sir labels, not strength"):
        model.backtest(OTHER, labels="strength")
