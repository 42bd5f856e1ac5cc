"""The task with a Keras user's own network, callbacks and precision."""

import keras
import numpy as np
import pytest

import kerasforecast as kf
from kerasforecast.influence import simulator
from kerasforecast.models.spec import ModelSpec
from tests.influence.helpers import networks

EDGES = simulator.network(0, nodes=60)["edges"]
QUICK = {"epochs": 2, "refit": False, "settings": {"width": 8, "depth": 1}}


@pytest.fixture(scope="module")
def data():
    return networks(EDGES, runs=200)


def own(name="features", units=1):
    def build(features):
        x = keras.Input((features,), name=name)
        values = keras.layers.Dense(units)(keras.layers.Dense(4, activation="tanh")(x))
        return keras.Model(x, values if units > 1 else keras.ops.squeeze(values, 1))

    return ModelSpec("mine", build)


def test_a_network_of_ones_own_trains_and_its_checkpoint_is_in_the_labels_units(data, tmp_path):
    checkpoint = keras.callbacks.ModelCheckpoint(tmp_path / "best.keras", save_best_only=True)
    model = kf.InfluenceRanker(model=own(), epochs=3, refit=False).fit(data, callbacks=[checkpoint])
    assert model.history_["loss"][-1] < model.history_["loss"][0]
    request = model.trained_.predictor.request(data)
    saved = keras.saving.load_model(tmp_path / "best.keras")(request)["predicted"][0]
    np.testing.assert_allclose(saved, model.predict(EDGES).sort_values("node")["predicted"], rtol=1e-5)


@pytest.mark.parametrize(
    ("spec", "message"), [(own(name="x"), "takes 'x'. Name its inputs"), (own(units=3), "one value for each")]
)
def test_a_network_that_does_not_fit_the_task_is_refused(data, spec, message):
    with pytest.raises(kf.InputError, match=message):
        kf.InfluenceRanker(model=spec).fit(data)


@pytest.mark.parametrize("name", ["has-gnn", "gcn"])
def test_only_the_network_computes_in_bfloat16(data, name, tmp_path):
    keras.config.set_dtype_policy("mixed_bfloat16")
    try:
        model = kf.InfluenceRanker(model=name, **QUICK).fit(data)
    finally:
        keras.config.set_dtype_policy("float32")
    types = {layer.name: layer.compute_dtype for layer in model.keras_model.layers}
    assert (types["readout"], types["feature_scale"], types["label_scale"]) == ("bfloat16", *["float32"] * 2)
    assert model.history_["loss"][-1] < model.history_["loss"][0]
    table = kf.load(model.save(tmp_path / "run")).predict(EDGES)
    assert table.equals(model.predict(EDGES)) and table["predicted"].nunique() > 45


def test_the_papers_recipe_takes_two_graphs_once_nothing_belongs_to_a_node(cli, tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for seed, file in enumerate(files):
        simulator.network(seed, nodes=30)["edges"].to_csv(file, index=False)
    words = ["train", "influence", *files, "--recipe", "paper", "--epochs", 1, "--runs", 50]
    words += ["--set", "depth=1", "--set", "steps=1", "--set", "noise=false", "--out", tmp_path / "run"]
    refused = cli(*words)
    assert refused.exit_code == 2 and "per_node=false" in refused.stderr
    assert cli(*words, "--set", "per_node=false").exit_code == 0
