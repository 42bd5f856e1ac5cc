"""The sensor models' layers, against values worked out without them."""

import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.signal import detrend

import kerasforecast as kf
from kerasforecast.layers.preprocessing.calendar import Calendar
from kerasforecast.layers.preprocessing.forward_fill import ForwardFill
from kerasforecast.layers.preprocessing.lag_pooling import LagPooling
from kerasforecast.layers.preprocessing.mark_missing import MarkMissing
from kerasforecast.layers.preprocessing.range_guard import RangeGuard
from kerasforecast.layers.preprocessing.scale_table import ScaleTable
from kerasforecast.layers.preprocessing.strict_lookup import StrictLookup
from kerasforecast.layers.recipe.forecast_band import ForecastBand
from kerasforecast.layers.recipe.window_familiarity import WindowFamiliarity
from kerasforecast.layers.sequence.decoder import Decoder

NAN = np.nan


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def randomised(layer, *inputs):
    layer(*inputs)
    random = np.random.default_rng(0)
    weights = [random.normal(size=weight.shape).astype("float32") for weight in layer.get_weights()]
    layer.set_weights(weights)
    return weights


def normal(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape).astype("float32")


def branch(z, w1, b1, w2, b2):
    return np.maximum(z @ w1 + b1, 0) @ w2 + b2


def test_squeeze_excite_by_hand():
    layer, x = kf.layers.SqueezeExcite(2), np.array([[[1, 2], [3, 6]]], "float32")
    layer(x)
    layer.set_weights(
        [np.array([[1], [0.5]]), np.array([-1]), np.array([[1, -1]]), np.array([-3, 3 + np.log(3)])]
    )
    # The means are 2 and 4, the hidden unit is 3, the logits are 0 and ln 3, and the gates 1/2 and 3/4.
    np.testing.assert_allclose(layer(x), [[[0.5, 1.5], [1.5, 4.5]]], rtol=1e-6)


@pytest.mark.parametrize("shared", [False, True])
def test_dual_squeeze_excite_adds_logits_before_one_sigmoid(shared):
    layer, x = kf.layers.DualSqueezeExcite(2, shared=shared), normal(3, 5, 6)
    weights = randomised(layer, x)
    assert len(weights) == (4 if shared else 8)
    gates = sigmoid(branch(x.mean(1), *weights[:4]) + branch(x.max(1), *weights[-4:]))
    np.testing.assert_allclose(layer(x), x * gates[:, None], atol=1e-5)


@pytest.mark.parametrize("name", ["SqueezeExcite", "DualSqueezeExcite"])
def test_absent_positions_and_batch_mates_do_not_count(name):
    layer, x = getattr(kf.layers, name)(2), normal(2, 5, 4)
    randomised(layer, x)
    padded = np.concatenate([x, np.full((2, 2, 4), 50, "float32")], axis=1)
    present = np.tile([1, 1, 1, 1, 1, 0, 0], (2, 1))
    np.testing.assert_allclose(layer(padded, present=present)[:1, :5], layer(x[:1]), atol=1e-5)


def attend(query, values, kernel, bias, score):
    scores = np.array(
        [np.tanh(np.concatenate([value, query]) @ kernel + bias) @ score[:, 0] for value in values]
    )
    weights = np.exp(scores) / np.exp(scores).sum()
    return weights @ values, weights


def test_bahdanau_attention_matches_its_equation_and_heeds_the_query():
    layer, query, values = kf.layers.BahdanauAttention(5), normal(2, 3), np.repeat(normal(1, 4, 6), 2, axis=0)
    weights = randomised(layer, query, values)
    context, attention = layer(query, values)
    for index in range(2):
        expected = attend(query[index], values[index], *weights)
        np.testing.assert_allclose(context[index], expected[0], atol=1e-5)
        np.testing.assert_allclose(attention[index], expected[1], atol=1e-5)
    assert np.abs(attention[0] - attention[1]).max() > 0.01


@pytest.mark.parametrize("training", [False, True])
def test_decoder_feeds_back_its_own_output_except_when_taught(training):
    layer, encoded, teacher = Decoder(3, 2, 1, teacher_forcing=1.0), normal(1, 4, 3), normal(1, 3, 1)
    teacher[0, 1] = NAN
    h, c = normal(1, 3), normal(2, 3)[:1]
    randomised(layer, tf.constant(encoded), [tf.constant(h), tf.constant(c)])
    outputs, _ = layer(encoded, [h, c], teacher=teacher, training=training)

    kernel, recurrent, bias = layer.cells[0].get_weights()
    previous, h, c = layer.begin.numpy()[0], h[0], c[0]
    for step in range(3):
        context, _ = attend(h, encoded[0], *layer.attend.get_weights())
        i, f, g, o = np.split(np.concatenate([previous, context]) @ kernel + h @ recurrent + bias, 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        output = h @ layer.head.kernel.numpy() + layer.head.bias.numpy()
        np.testing.assert_allclose(outputs[0, step], output, atol=1e-5)
        previous = teacher[0, step] if training and step != 1 else output[:1]


def test_public_layers_reload_in_a_fresh_process(tmp_path):
    window = keras.Input((5, 4))
    values = kf.layers.DualSqueezeExcite(2)(kf.layers.SqueezeExcite(2)(window))
    model = keras.Model(window, kf.layers.BahdanauAttention(3)(values[:, -1], values)[0])
    x = normal(2, 5, 4)
    randomised(model, x)
    model.save(tmp_path / "model.keras")
    np.save(tmp_path / "x.npy", x)
    code = (
        "import keras, numpy, kerasforecast.layers\n"
        "numpy.save('y.npy', keras.saving.load_model('model.keras')(numpy.load('x.npy')))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), model(x), atol=1e-6)


@given(arrays("float32", (2, 6, 3), elements=st.sampled_from([NAN, NAN, -2.0, 1.0, 7.0])))
def test_forward_fill_matches_pandas(window):
    filled, age = ForwardFill()(window)
    for sample in range(2):
        frame = pd.DataFrame(window[sample])
        np.testing.assert_array_equal(filled[sample], frame.ffill().bfill().fillna(0))
        read_at = (frame * 0).add(np.arange(6), axis=0).ffill().bfill()
        np.testing.assert_array_equal(age[sample], read_at.sub(np.arange(6), axis=0).abs().fillna(6))


def test_mark_missing():
    marked = MarkMissing([-200], [[0, 10], [None, None]])(
        np.array([[-1, -1], [10, -200], [11, np.inf], [0, 1e20], [1, 1e30]])
    )
    np.testing.assert_array_equal(marked, [[NAN, -1], [10, NAN], [NAN, NAN], [0, 1e20], [1, NAN]])


def test_a_new_series_is_scaled_by_its_own_window():
    layer, window = ScaleTable(2), np.array([[[1.0], [NAN], [5.0]]] * 2)
    layer(window, np.array([0, 1]))
    layer.set_weights([np.array([[[10.0]], [[20.0]]]), np.array([[[30.0]], [[40.0]]])])
    np.testing.assert_allclose(np.squeeze(layer(window, np.array([0, 1]))), [[3, 20], [2, 40]])


def test_calendar_on_a_saturday_at_six():
    seconds = np.array([pd.Timestamp("2027-01-02 06:00").timestamp()], "int64")
    np.testing.assert_allclose(Calendar(daily=2)(seconds), [[1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0]], atol=1e-6)


def test_lag_pooling_by_hand():
    pooled = LagPooling(4)(np.arange(8, dtype="float32").reshape(1, 8, 1))
    np.testing.assert_allclose(np.ravel(pooled), [1.5, 4.5, 6, 7])


@given(st.integers(2, 40), st.integers(1, 3000))
def test_lag_pooling_uses_each_step_once(tokens, steps):
    edges = LagPooling(tokens).edges(steps)
    assert (edges[0], edges[-1], len(edges) - 1) == (0, steps, min(tokens, steps))
    assert (np.diff(edges) > 0).all()


@pytest.mark.parametrize("tokens", [6, 50])
def test_lag_pooling_can_take_off_the_trend(tokens):
    window = np.random.default_rng(0).normal(size=(2, 20, 3)).astype("float32")
    drifting = window + np.linspace(5, 9, 20, dtype="float32")[:, None]
    expected = LagPooling(tokens)(detrend(window, axis=1))
    np.testing.assert_allclose(LagPooling(tokens, detrend=True)(drifting), expected, atol=1e-5)


def test_range_guard_by_hand():
    layer, x = RangeGuard(), np.array([[[0, 90], [4, 100]]], "float32")
    layer(x)
    layer.set_weights([np.array([[-3, -3], [3, 3], [6, 6], [2, 2], [1, 0]])])
    np.testing.assert_allclose(layer(x), [[[[0, 0], [3, 0]]], [[[-2, -3], [0, 0]]]])


def test_familiarity_falls_when_sensors_stop_agreeing():
    layer, x = (
        WindowFamiliarity((1,), tolerance=0.5),
        np.array([[[9, 0], [3, 3]], [[0, 0], [1, -1]]], "float32"),
    )
    layer(x)
    layer.set_weights([np.zeros((1, 2)), np.array([[[0, 1], [0, -1]]])])
    np.testing.assert_allclose(np.ravel(layer(x)), [1, np.exp(-4)], rtol=1e-5)


def test_familiarity_apart_judges_each_channel_by_its_worst_span():
    layer = WindowFamiliarity((1, 2), tolerance=0.5, apart=True)
    x = np.array([[[9, 0], [1, 0.5]], [[-3, 0], [3, 3]]], "float32")
    layer(x)
    layer.set_weights([np.zeros((2, 2)), np.array([np.diag([0.5, 1])] * 2)])
    np.testing.assert_allclose(layer(x)[:, 0], np.exp([[-9, 0], [-1, -16]]), rtol=1e-5)


@given(arrays("float32", (3, 2, 4), elements=st.floats(-50, 50, width=32)))
def test_quantiles_never_cross(outputs):
    forecasts = np.array(ForecastBand()(np.ones((3, 2, 1), "float32"), outputs))
    np.testing.assert_allclose(forecasts[..., 0], 1 + outputs[..., :1], atol=1e-5)
    assert (np.diff(forecasts[..., 1:]) >= 0).all()


def test_the_band_holds_a_correction_within_its_reach():
    band, base = ForecastBand(), np.ones((3, 1, 1), "float32")
    band.build(base.shape)
    for weight, value in ((band.unit, 2), (band.share, 0.5), (band.reach, 3)):
        weight.assign([[value]])
    mean = band(base, np.array([-9, 2, 9], "float32").reshape(3, 1, 1))[:, 0, 0, 0]
    np.testing.assert_allclose(mean, [-2, 3, 4])


def test_strict_lookup_names_an_unknown_id():
    layer = StrictLookup(["", "b", "a"], "pump")
    np.testing.assert_array_equal(layer(tf.constant([["a", ""], ["a", "b"]])), [[2, 0], [2, 1]])
    with pytest.raises(tf.errors.InvalidArgumentError, match="(?s)Unknown pump.*c"):
        layer(tf.constant(["a", "c"]))
