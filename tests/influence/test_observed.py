"""Labels that were measured: train on some nodes, and rank the rest."""

import json

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.influence import simulator
from tests.influence.helpers import networks
from tests.serving.check import check_export

pytestmark = pytest.mark.filterwarnings("error::kerasforecast.errors.DataWarning")


def study(seed, size=400):
    """Edges, nodes and the truth: a sum of a community's level, two attributes and the in-edges' weight."""
    rng = np.random.default_rng(seed)
    edges = simulator.network(seed, nodes=size, community=20)["edges"]
    edges["weight"] = rng.integers(1, 100, len(edges))
    ids = np.unique(edges[["source", "target"]])
    age, plan = rng.normal(0, 1, size), rng.choice(["free", "paid", "trial"], size)
    heavy = edges.groupby("target")["weight"].mean().reindex(ids).fillna(50) / 25
    level = np.repeat(rng.normal(0, 1.5, size // 20), 20)
    truth = level + age + 2 * (plan == "paid") + heavy + rng.normal(0, 0.3, size)
    nodes = pd.DataFrame({"node": ids, "age": age, "plan": plan, "nickname": ids + "!"})
    nodes.loc[::25, "age"], nodes.loc[3::25, "plan"] = np.nan, None
    return edges, nodes, truth


EDGES, NODES, TRUTH = study(0)
GIVEN = TRUTH.sample(frac=0.6, random_state=0)
REST = TRUTH.drop(GIVEN.index)


def r2(table, truth=REST):
    return 1 - ((table.set_index("node")["predicted"][truth.index] - truth) ** 2).mean() / truth.var()


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    fitted = kf.InfluenceRanker(labels=GIVEN, nodes=NODES, epochs=2, settings={"width": 8, "depth": 1})
    return kf.load(fitted.fit(EDGES).save(tmp_path_factory.mktemp("observed")))


def test_the_rest_are_ranked_as_well_as_the_report_promised_with_or_without_the_tables(model):
    table, promised = model.predict(EDGES), model.metrics_["scores"]
    assert r2(table) > max(0.7, promised["has-gnn"]["r2"] - 0.03)
    assert promised["has-gnn"]["r2"] > promised["linear"]["r2"] + 0.2  # which has no neighbours' labels
    assert table.equals(model.predict(EDGES, labels=GIVEN, nodes=NODES.sample(frac=1, random_state=0)))
    rest = table.set_index("node").loc[REST.index]
    assert 0.72 < REST.between(rest["p10"], rest["p90"]).mean() < 0.92
    assert "does not use 'nickname'" in " ".join(model.evaluation_.verdict)


def test_attributes_and_weights_each_count(model):
    full = r2(model.predict(EDGES))
    assert r2(model.predict(EDGES, nodes=NODES.assign(age=np.nan))) < full - 0.05
    assert r2(model.predict(EDGES, nodes=NODES.assign(plan="FREE"))) < full - 0.05
    assert r2(model.predict(EDGES.assign(weight=50))) < full - 0.03


def test_a_node_never_sees_its_own_label_and_its_neighbours_do(model):
    node = EDGES["source"][EDGES["source"].isin(GIVEN.index)].mode()[0]
    low, high = (
        model.predict(EDGES, labels={node: value}).set_index("node")["predicted"] for value in (-9.0, 9.0)
    )
    assert low[node] == high[node]
    assert (high - low)[EDGES["target"][EDGES["source"] == node]].mean() > 0.05


def test_a_label_that_is_scored_is_never_an_input(model):
    """Nor is it in training; see test_no_test_label_reaches_the_model."""
    true, false = (model.backtest(EDGES, labels=labels) for labels in (REST, -REST))
    assert true.predictions["predicted"].equals(false.predictions["predicted"])
    assert not true.unfit and "The band held only" in false.unfit[-1]
    assert "still fit" in true.verdict[-1] and false.unfit[-1] in false.verdict[-1]
    assert r2(true.predictions) == pytest.approx(r2(model.predict(EDGES)))
    with pytest.warns(kf.DataWarning, match="trained on 240 of these labels"):
        model.backtest(EDGES, labels=TRUTH)


def test_a_network_that_has_changed_a_little_keeps_its_labels_and_attributes(model):
    newcomer = pd.DataFrame({"source": ["new"], "target": [REST.index[0]], "weight": [50]})
    table = model.predict(pd.concat([EDGES.sample(frac=0.9, random_state=0), newcomer]))
    assert "new" in set(table["node"])
    assert r2(table, REST[REST.index.isin(table["node"])]) > 0.6


def test_another_network_with_the_same_ids_borrows_nothing_and_gains_from_its_own_labels(model):
    edges, nodes, truth = study(1)
    with pytest.raises(kf.InputError, match="attributes 'age' and 'plan', and has none"):
        model.predict(edges)
    with pytest.warns(kf.DataWarning, match="not the network whose labels"):
        blind = model.predict(edges, nodes=nodes)
        informed = model.predict(edges, nodes=nodes, labels=truth[::2])
    assert not np.any(model.request_body(edges, nodes=nodes)["inputs"]["neighbour_labels"])
    assert 0.2 < r2(blind, truth[1::2]) < r2(informed, truth[1::2]) - 0.15


def test_inputs_that_are_unlike_trainings_are_named(model):
    for edges, nodes, message in [
        (EDGES[["source", "target"]], None, "takes edge weights"),
        (EDGES, NODES.drop(columns="age"), "attributes 'age'"),
        (EDGES, NODES.assign(age="old"), "held numbers in training"),
    ]:
        with pytest.raises(kf.InputError, match=message):
            model.predict(edges, nodes=nodes)
    with pytest.warns(kf.DataWarning, match="did not meet 'gold' in attribute 'plan'"):
        model.predict(EDGES, nodes=NODES.replace("trial", "gold"))


def test_the_export_takes_attributes_weights_and_labels_and_holds_no_ids(model, tmp_path):
    predictor = model.trained_.predictor
    request = predictor.request(networks(EDGES, labels=GIVEN, nodes=NODES))
    version = check_export(model.trained_, request, tmp_path)
    assert {"attribute:plan=paid", "mean_in_weight"} <= set(predictor.tensor_docs()["features"].columns)
    assert json.dumps(model.request_body(EDGES), allow_nan=False)
    assert not any(b"user123" in file.read_bytes() for file in version.rglob("*") if file.is_file())
