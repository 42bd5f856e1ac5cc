"""What every model must do: train, reload, export, and keep the graphs of a batch apart."""

import numpy as np
import pytest

from kerasforecast.core.protocol import FitOptions, TrainedModel
from kerasforecast.errors import InputError
from kerasforecast.influence import simulator
from kerasforecast.influence.task import TASK
from kerasforecast.models.registry import registry
from kerasforecast.training.runner import Runner
from kerasforecast.training.settings import make_config
from tests.influence.helpers import networks
from tests.serving.check import check_export, padded_batch

NAMES = ["mlp", "chebnet", "gcn", "sage", "gat", "hopgnn", "hopgnn-heat", "digcn", "has-gnn"]
GRAPHS = [simulator.network(seed, nodes=nodes)["edges"] for seed, nodes in enumerate((60, 25, 40))]


@pytest.fixture(scope="module")
def data():
    return networks(GRAPHS[0], runs=300)


def train(data, name, recipe, **settings):
    small = {"width": 8, "depth": 1, "epochs": 3, "steps": 5, "linear": False, "learning_rate": 0.02}
    job = TASK.job(data, make_config(TASK, name, recipe, small | settings))
    history = job.fit(FitOptions())
    assert history["loss"][-1] < history["loss"][0]
    return job, job.finish()


def test_the_registry_has_the_papers_models():
    assert set(registry("influence")) >= set(NAMES)


@pytest.mark.parametrize("name", registry("influence"))
def test_a_reloaded_model_serves_unequal_graphs_in_one_batch(data, name, tmp_path):
    job, trained = train(data, name, "default", **({"heat_softmax": "nodes"} if name == "has-gnn" else {}))
    trained.keras_model.save(tmp_path / "model.keras")
    model = TASK.load_model(tmp_path / "model.keras")
    reloaded = TrainedModel(
        TASK.predictor(trained.predictor.schema, Runner(TASK.probed(model))), lambda: model
    )

    requests = [trained.predictor.request(networks(graph)) for graph in GRAPHS[1:]]
    batch = padded_batch(*requests)
    reply = reloaded.predictor.run(batch)
    assert reply["predicted_count"].tolist() == [25, 40]
    assert not reply["predicted"][0, 25:].any()
    for together, request in zip(reply["predicted"], requests, strict=True):
        (alone,) = trained.keras_model(request)["predicted"]
        np.testing.assert_allclose(together[: len(alone)], alone, rtol=1e-5)
    stray = batch | {"edges": batch["edges"].copy()}
    stray["edges"][0, 0, 1] = 25  # the first node of the next graph
    refused = {"node number": stray} if name == "has-gnn" else None
    check_export(reloaded, job.example(reloaded), tmp_path, batch, refused=refused)


@pytest.mark.parametrize("name", ["has-gnn", "hopgnn-heat"])
def test_a_paper_model_serves_its_own_graph_and_no_other(data, name, tmp_path):
    job, trained = train(data, name, "paper")
    assert trained.predictor.schema.columns == [
        "degree",
        "closeness",
        "betweenness",
        "control",
        "pagerank",
        "noise",
    ]
    assert job.core.get_layer("heat").wt.shape[0] == 60
    example = job.example(trained)
    twice = padded_batch(example, example)
    np.testing.assert_allclose(
        trained.predictor.run(twice)["predicted"][1], trained.predictor.by_node(data)["predicted"], rtol=1e-5
    )
    reversed_edges = {**example, "edges": example["edges"][..., ::-1].copy()}
    check_export(trained, example, tmp_path, twice, refused={"only the graph": reversed_edges})

    with pytest.raises(InputError, match="noise draw.*default recipe"):
        trained.predictor.read(GRAPHS[0].iloc[1:], TASK.options())
    turned = trained.predictor.read(GRAPHS[0].iloc[::-1], TASK.options())
    assert trained.predictor.predict(turned, None).table.equals(trained.predictor.predict(data, None).table)


@pytest.mark.parametrize("name", NAMES)
def test_every_model_builds_in_the_paper_recipe(data, name):
    job = TASK.job(data, make_config(TASK, name, "paper", {}))
    assert np.ptp(job.trainer(job.split.test)) > 0


def test_a_bad_request_is_refused(data):
    trained = TASK.job(data, make_config(TASK, "gcn", "default", {"depth": 1})).finish()
    good = trained.predictor.request(data)
    for change, message in [
        ({"node_count": good["node_count"] + 1}, "node_count|node number"),
        ({"edge_count": -good["edge_count"]}, "edge count"),
        ({"edges": good["edges"] - 1}, "node number"),
        ({"features": good["features"] * np.nan}, "finite"),
    ]:
        with pytest.raises(InputError, match=message):
            trained.predictor.run(good | change)
