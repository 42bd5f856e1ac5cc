"""What a TensorFlow team brings: its own network, optimiser, callbacks and training loop."""

import io
from functools import partial

import joblib
import keras
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

import kerasforecast as kf
from kerasforecast.influence.simulator import network
from kerasforecast.models.sensors.ends import Ends
from kerasforecast.wells.simulator import waterflood
from tests.sensors.plants import plant

TABLE = plant(200)[["time", "y", "x", "feed"]]


@keras.saving.register_keras_serializable("tests")
class Halve(keras.layers.Layer):
    def call(self, x):
        return x / 2


def mine(*shape, units, **options):
    ends = Ends(*shape, **options)
    summary = keras.layers.Dense(units)(Halve()(keras.layers.Flatten()(ends.inputs["window"])))
    return ends.model(ends.dense_head(summary, 0), "mine")


SPEC = kf.ModelSpec("mine", mine, {"units": 3}, {"units": (2, 3)})
SMALL = {"target": "y", "horizon": 2, "lookback": 8, "epochs": 1, "refit": False}


class Spy(keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.optimizer = self.model.optimizer


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    spy, file = Spy(), tmp_path_factory.mktemp("own") / "best.keras"
    model = kf.SensorForecaster(
        model=SPEC,
        optimizer=keras.optimizers.SGD(keras.optimizers.schedules.CosineDecay(0.125, 10**9)),
        ignore=TABLE.columns[3:],
        **SMALL,
    )
    model.fit(TABLE, None, callbacks=[spy, keras.callbacks.ModelCheckpoint(file)])
    return model, spy, file


def test_the_optimiser_is_the_users(fitted):
    _, spy, _ = fitted
    assert (type(spy.optimizer), float(spy.optimizer.learning_rate)) == (keras.optimizers.SGD, 0.125)


def test_a_checkpoint_is_the_model_in_the_users_units(fitted):
    model, _, file = fitted
    outputs = keras.saving.load_model(file)(model.example_)
    assert set(outputs) == set(model.keras_model.output)
    assert TABLE["y"].min() < np.mean(outputs["forecast"]) < TABLE["y"].max()


def test_a_checkpoint_of_a_ranker_ranks(tmp_path):
    ranker, file = (
        kf.InfluenceRanker(model="mlp", labels="strength", epochs=1, refit=False),
        tmp_path / "a.keras",
    )
    ranker.fit(network(nodes=40)["edges"], callbacks=[keras.callbacks.ModelCheckpoint(file)])
    saved, final = (
        each(ranker.example_)["predicted"] for each in (keras.saving.load_model(file), ranker.keras_model)
    )
    np.testing.assert_allclose(saved, final, rtol=1e-5)


def test_backup_and_restore_resumes(tmp_path):
    def stop(epoch, logs):
        if epoch == 1:
            raise KeyboardInterrupt

    ranker, edges = (
        kf.InfluenceRanker(model="mlp", labels="strength", epochs=2, refit=False),
        network(nodes=40)["edges"],
    )
    backup, begun = keras.callbacks.BackupAndRestore(tmp_path), []
    with pytest.raises(KeyboardInterrupt):
        ranker.fit(edges, callbacks=[backup, keras.callbacks.LambdaCallback(on_epoch_begin=stop)])
    watch = keras.callbacks.LambdaCallback(on_epoch_begin=lambda epoch, logs: begun.append(epoch))
    ranker.fit(edges, callbacks=[backup, watch])
    assert begun == [1]


def test_a_search_tells_networks_apart_by_all_that_builds_them():
    def made(units):
        return kf.ModelSpec("net", lambda *shape: mine(*shape, units=units)).source()

    def bound(units):
        return kf.ModelSpec("net", partial(mine, units=units)).source()

    assert made(2) == made(2) != made(64) and bound(2) == bound(2) != bound(64)


def test_an_own_network_is_saved_and_exported(fitted, tmp_path):
    model = fitted[0]
    loaded = kf.load(model.save(tmp_path / "run"))
    pd.testing.assert_frame_equal(loaded.predict(TABLE), model.predict(TABLE))
    assert loaded.export(tmp_path / "served").difference < 1e-4
    assert loaded.optimizer["config"]["learning_rate"]["class_name"] == "CosineDecay"
    assert loaded.ignore == ["feed"]
    assert loaded.evaluation_.scores == model.evaluation_.scores
    pd.testing.assert_frame_equal(
        loaded.evaluation_.predictions, model.evaluation_.predictions, check_dtype=False
    )
    with pytest.raises(kf.InputError, match="ModelSpec of your own.*`model`"):
        loaded.fit(TABLE)


def test_a_network_that_could_not_be_opened_is_not_saved(fitted, tmp_path, monkeypatch):
    monkeypatch.delitem(keras.saving.get_custom_objects(), "tests>Halve")
    with pytest.raises(kf.InputError, match="Halve.*register_keras_serializable"):
        fitted[0].save(tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_an_own_network_is_compared(tmp_path):
    base = kf.SensorForecaster(recipe="paper", optimizer="adamw", **SMALL)
    found = kf.compare(base, TABLE, tmp_path, models=[SPEC], trials=1, seeds=1)
    assert (found.best_model, kf.load(found.best_run).config_.optimizer) == ("mine", "adamw")


def test_scikit_learn_and_joblib_take_a_fitted_estimator(fitted):
    model, file = fitted[0], io.BytesIO()
    check_is_fitted(model)
    with pytest.raises(NotFittedError):
        check_is_fitted(clone(model))
    joblib.dump(model, file)
    back = joblib.load(io.BytesIO(file.getvalue()))
    assert back.model.name == "mine"
    pd.testing.assert_frame_equal(back.predict(TABLE), model.predict(TABLE))


def test_the_windows_are_the_tables_rows():
    table = TABLE.assign(y=np.arange(200.0))
    model, seen = kf.SensorForecaster(**SMALL), {}
    for part in ("train", "validation", "test"):
        batches = list(model.dataset(table, part, batch_size=16).as_numpy_iterator())
        last = np.concatenate([inputs["readings"][:, -1, 0] for inputs, _ in batches])
        seen[part] = np.concatenate([actual[..., 0] for _, actual in batches])
        np.testing.assert_array_equal(seen[part], last[:, None] + [1, 2])
    assert (
        seen["train"].max() < seen["validation"].min()
        and seen["validation"].max() < seen["test"].min() == 160
    )


def test_the_windows_of_a_field_end_with_its_last_month():
    field = waterflood(wells=6, months=30)
    model = kf.WellForecaster(wells=field["wells"], horizon=2, model="gru")
    *_, (inputs, actual) = model.dataset(field["production"], "test").as_numpy_iterator()
    by_month = field["production"].groupby("date")["oil"].sum()
    np.testing.assert_allclose(np.nansum(actual[-1, ..., 0], axis=0), by_month[-2:], rtol=1e-5)
    np.testing.assert_allclose(np.nansum(inputs["history"][-1, :, -1, 0]), by_month.iloc[-3], rtol=1e-5)
