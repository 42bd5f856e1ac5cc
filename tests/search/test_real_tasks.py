"""The search on real Keras models, at the smallest size."""

import json

import keras_tuner
import pandas as pd
import pytest
from keras.callbacks import LambdaCallback

import kerasforecast as kf
from kerasforecast.estimators.comparison import hypermodel
from kerasforecast.influence.simulator import network


@pytest.fixture(scope="module")
def edges():
    return network(nodes=60, degree=3)["edges"]


def test_the_command_keeps_the_run_that_it_scored_on_one_split(cli, edges, tmp_path):
    edges.to_csv(tmp_path / "edges.csv", index=False)
    out = tmp_path / "out"
    words = ["--labels", "strength", "--models", "mlp", "--trials", 2, "--seeds", 2, "--epochs", 2]
    result = cli("compare", "influence", tmp_path / "edges.csv", "--out", out, *words)
    assert result.exit_code == 0, result.stderr
    assert "mlp, trial 2: validation error" in result.stderr

    best, scores = (
        kf.load(out / "best"),
        pd.DataFrame(json.loads((out / "comparison.json").read_text())["scores"]),
    )
    scored = scores.set_index(["model", "seed"]).loc["mlp", best.seed]
    assert best.metrics_["scores"]["mlp"]["mae"] == pytest.approx(scored["mae"], rel=1e-5)
    assert len(best.predict(edges)) == 60
    # A baseline has no randomness of its own, so it would differ only if the test nodes did.
    assert pd.read_csv(out / "table.csv")["mae_std"].iloc[-1] == 0


@pytest.mark.filterwarnings("ignore::DeprecationWarning:keras_tuner", "ignore:Skipping variable loading")
def test_a_model_works_in_a_stock_tuner(edges, tmp_path):
    estimator = kf.InfluenceRanker(model="mlp", labels="strength", epochs=5)
    model = hypermodel(estimator, edges, space={"learning_rate": [0.01, 0.02]})
    tuner = keras_tuner.RandomSearch(model, "val_loss", max_trials=2, seed=1, directory=tmp_path)
    epochs = []
    tuner.search(verbose=0, epochs=2, callbacks=[LambdaCallback(on_epoch_end=lambda e, _: epochs.append(e))])
    assert epochs == [0, 1, 0, 1]
    (best,) = tuner.oracle.get_best_trials()
    assert best.status == "COMPLETED"
    assert model.settings(best.hyperparameters)["learning_rate"] == best.hyperparameters["learning_rate"]
    assert tuner.get_best_models()[0].built
