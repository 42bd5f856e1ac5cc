"""One harness for every sensor model."""

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf

import kerasforecast as kf
from kerasforecast.models.registry import registry
from kerasforecast.training.network import build_network
from tests.sensors.plants import QUICK, plant
from tests.serving.check import check_export

STAGES = [["x", "feed"], ["y"]]
LONGER = {"epochs": 4, "epoch_steps": 20, "batch_size": 128}  # a decoder is slow to improve on the ridge
MODELS = list(registry("sensors"))
# The other models are made of these ones' layers, and what differs between recipes lies outside the networks.
CASES = [
    {"model": "dse-cnn-bilstm", "recipe": "paper", "lookback": 14},  # too long to be unrolled
    {"model": "gru"},
    {"model": "attention-seq2seq", "settings": {"teacher_forcing": 0.5, **LONGER}},
    {"model": "attention-seq2seq", "recipe": "paper", "stage": STAGES, "settings": {"teacher_forcing": 1}},
    {"model": "seq2seq", "stage": STAGES, "settings": LONGER},
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: "-".join(map(str, case.values())))
def test_trains_reloads_and_exports(case, tmp_path):
    table, case = (
        plant(200).drop(columns="grade"),
        {"lookback": 6, **case, "settings": {**QUICK, **case.get("settings", {})}},
    )
    model = kf.SensorForecaster(target=["y", "x"], horizon=2, test_size=0, refit=False, **case).fit(table)
    assert isinstance(model.keras_model, keras.Function)
    assert model.history_["loss"][-1] < model.history_["loss"][0]

    forecast = model.predict(table)
    assert (forecast.p10 <= forecast.p50).all() and (forecast.p50 <= forecast.p90).all()
    assert forecast[forecast.target == "y"].p50.between(4, 17).all()
    loaded = kf.load(model.save(tmp_path / "run"))
    pd.testing.assert_frame_equal(loaded.predict(table), forecast)

    # A window's forecast does not depend on its batch mates, in Python or in the server's loader.
    trained, pair = loaded.trained_, loaded.example_
    alone = {name: array[1:] for name, array in pair.items()}
    np.testing.assert_allclose(
        trained.predictor.run(alone)["forecast"], trained.predictor.run(pair)["forecast"][1:], atol=1e-5
    )
    check_export(trained, pair, tmp_path, alone)


@pytest.mark.parametrize("name", MODELS)
def test_each_registered_network_is_built_from_its_settings_and_reloads(name, tmp_path):
    config = kf.SensorForecaster(model=name, settings={"units": 4})._config()
    network = build_network(config, registry("sensors")[name], 5, 3, 2, 1)
    network.save(tmp_path / "network.keras")
    x = np.random.default_rng(0).normal(size=(3, 5, 3)).astype("float32")
    np.testing.assert_array_equal(keras.saving.load_model(tmp_path / "network.keras")(x), network(x))


@pytest.mark.parametrize("name", MODELS)
def test_every_weight_learns_in_a_users_own_code(name):
    keras.utils.set_random_seed(0)
    network = getattr(kf.models, name.replace("-", "_"))(5, 3, horizon=2, targets=4, units=4)
    x = np.random.default_rng(0).normal(size=(16, 5, 3)).astype("float32")

    with tf.GradientTape() as tape:
        outputs = network(x)
        loss = tf.reduce_sum((outputs - 1) ** 2)
    assert outputs.shape == (16, 2, 4)
    gradients = tape.gradient(loss, network.trainable_weights)
    assert [w.path for w, g in zip(network.trainable_weights, gradients, strict=True) if not np.any(g)] == []


def test_stages_are_written_in_order_and_land_on_their_targets():
    network = kf.models.seq2seq(2, 3, horizon=2, targets=3, units=4, stages=[([2], [2]), ([0, 1], [0, 1])])
    x = np.random.default_rng(0).normal(size=(1, 2, 3)).astype("float32")
    first_lstm = next(layer for layer in network.layers if isinstance(layer, keras.layers.LSTM))
    tokens, written = keras.Model(network.input, [first_lstm.input, network.get_layer("decoder").output[0]])(
        x
    )
    np.testing.assert_array_equal(tokens[0], [[x[0, 0, 2], 0, x[0, 1, 2], 0], x[0, :, :2].ravel()])
    granulator, calciner = np.reshape(written, (2, 2, 2))
    np.testing.assert_allclose(network(x)[0], np.column_stack([calciner, granulator[:, 0]]), atol=1e-6)
