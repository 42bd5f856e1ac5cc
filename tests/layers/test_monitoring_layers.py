"""The layers by which a sensor model watches itself, against values worked out by hand or with NumPy."""

import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given
from hypothesis import strategies as st

from kerasforecast.forecasting.distribution import LEVELS, chance_above, weights_of
from kerasforecast.layers.monitoring import error_feedback, sample_correction
from kerasforecast.layers.monitoring.drop_repeats import DropRepeats
from kerasforecast.layers.monitoring.hide_latest import HideLatest
from kerasforecast.layers.monitoring.input_checks import InputChecks
from kerasforecast.layers.monitoring.name_flags import NameFlags
from kerasforecast.layers.monitoring.quantile_table import QuantileTable
from kerasforecast.layers.monitoring.recall import Recall
from kerasforecast.layers.monitoring.rewind import Rewind
from kerasforecast.layers.preprocessing.soft_scale import SoftScale
from kerasforecast.layers.recipe.blend import Blend
from kerasforecast.layers.recipe.members import Members
from kerasforecast.layers.recipe.window_summary import WindowSummary

_ = np.nan


def column(*values):
    return np.array(values, float)[None, :, None]


@pytest.mark.parametrize(
    ("longest", "values", "kept"),
    [
        (2, [1, 1, 2, 2, 2, 3], [1, 1, 2, _, _, 3]),
        (2, [_, 2, 2, _, 2, 2], [_, 2, _, _, _, _]),  # a gap does not end a run
        (2, [1, 0, 0, 0, 0, 1], [1, 0, 0, 0, 0, 1]),  # it may rest at 0
        (1, [5, 5, 5, 6, 6, 6], [5, _, _, 6, _, _]),  # a held lab value
        (1, [5, _, 5, _, 5, _], [5, _, 5, _, 5, _]),  # equal results
    ],
)
def test_repeats_are_dropped(longest, values, kept):
    np.testing.assert_array_equal(DropRepeats([longest], [[0]])(column(*values)), column(*kept))


def test_late_results_are_hidden():
    np.testing.assert_array_equal(HideLatest([2, 0])(np.ones((1, 3, 2)))[0], [[1, 1], [_, 1], [_, 1]])


def test_input_checks():
    window = np.array([[1, 2, _, _], [1, 2, 3, _], [1, 4, 4, 4], [0, 0, 0, 0], [1, 9, 2, 1]]).T[None]
    checks = InputChecks([2] * 5, [2] * 5, [[0]] * 5)
    checks.build(window.shape)
    checks.high.assign(np.full((1, 1, 5), 5))
    found = {name: list(np.flatnonzero(x)) for name, x in checks(window, np.zeros(1, "int32")).items()}
    assert found == {"blank": [0], "frozen": [2], "far": [4], "empty": []}


def test_flags_are_named():
    flags = [np.array([[True, False, False]]), np.array([[True, True, False]])]
    assert NameFlags(["a", "b"])(flags).numpy().tolist() == [[b"a b", b"b", b"ok"]]


def test_recall_counts_readings_back_and_never_reads_ahead():
    found = Recall([1, 3, 4], 4, [0, 2], [0])(column(10, 11, 12, _, 14, 15, _))
    assert found["lags"].numpy().tolist() == [[0, 1, 4, 0]]
    np.testing.assert_array_equal(found["actual"][0, ..., 0], [[15, _], [12, 14], [_, _]])
    assert (found["last"].numpy().item(), found["age"].numpy().item()) == (15, 1)


def test_rewind_takes_an_earlier_plan_from_what_has_happened_since():
    request = {"readings": column(0, 1, 2, 3), "known": column(4, 5), "times": np.arange(6)[None]}
    found = Rewind(2, 2)(request | {"age": np.array([7])}, np.array([[0, 1]], "int32"))
    assert {name: np.squeeze(x).tolist() for name, x in found.items()} == {
        "readings": [[2, 3], [1, 2]],
        "known": [[4, 5], [3, 4]],
        "times": [[3, 4, 5], [2, 3, 4]],
        "age": [7, 6],
    }


def fed_back(errors):
    """The mean and the upper reach of a forecast of 0 with a reach of 1, after `errors`, the latest first."""
    zero = tf.zeros((1, 1 + len(errors), 1, 1), tf.float64)
    actual = tf.constant(np.reshape(errors, (1, -1, 1, 1)), tf.float64)
    layer = error_feedback.ErrorFeedback(range(1, len(errors) + 1))
    mean, *_, above = layer([zero, zero, zero + 1, zero + 1], actual, zero[:, 1:] + 100)
    return mean.numpy().item(), above.numpy().item()


def test_the_band_follows_the_size_of_the_errors_and_the_mean_a_lasting_bias():
    usual = error_feedback.USUAL_MISS * (-1.0) ** np.arange(200)
    assert fed_back(np.full(200, _)) == (0, 1)
    assert fed_back(usual) == pytest.approx((0, 1))
    assert fed_back(3 * usual) == pytest.approx((0, 3), abs=0.1)
    assert fed_back(usual + 5) == pytest.approx((5, 1), abs=0.15)


def corrected(errors, lags, variances):
    layer = sample_correction.SampleCorrection([4], [0, 3])
    estimates = tf.zeros((1, 1 + len(lags), 2, 1), tf.float64)
    layer.build(estimates.shape)
    layer.variances.assign([variances])
    recalled = {
        "lags": tf.constant([[0, *lags]]),
        "actual": np.reshape(errors, (1, -1, 1, 1)).astype(float),
        "last": np.zeros((1, 1)),
        "age": tf.constant([[lags[0]]]),
    }
    return np.squeeze(layer(estimates, recalled, np.ones((1, 1, 1)), np.ones((1, 1), bool)))


def test_the_correction_is_a_gaussian_process_posterior(monkeypatch):
    monkeypatch.setattr(sample_correction, "UPSETS", np.zeros(3))
    estimate, deviation = corrected([0.7, _, -0.2], [2, 6, 10], [0, 0.5, 2, 0, 0])
    lags = np.array([2, 10])
    among, shared = (
        0.5 * np.exp(-distance / 6) + 2 * np.exp(-distance / 24)
        for distance in (np.abs(lags[:, None] - lags), lags + np.array([[0], [3]]))
    )
    np.testing.assert_allclose(estimate, shared @ np.linalg.solve(among, [0.7, -0.2]), rtol=1e-4)
    left = 2.5 - np.diag(shared @ np.linalg.solve(among, shared.T))
    assert (
        deviation[1] / deviation[0] == pytest.approx(np.sqrt(left[1] / left[0]), 1e-4) and left[1] > left[0]
    )


def test_a_shift_that_training_never_saw_is_followed_and_one_odd_sample_is_forgotten():
    noise, lags, white = np.random.default_rng(0).normal(size=24), list(range(2, 98, 4)), [1, 0, 0, 0, 0.02]
    assert corrected(noise + 30 * (np.arange(24) < 3), lags, white)[0, 0] == pytest.approx(30, abs=3)
    assert abs(corrected(noise + 30 * (np.arange(24) == 3), lags, white)[0, 0]) < 2


@given(st.floats(-3, 3), st.floats(0.1, 2), st.floats(0.1, 2), st.floats(0.002, 0.998))
def test_a_quantile_and_its_chance_come_from_one_distribution(median, below, above, level):
    band = [np.full((1, 1, 1), x) for x in (median, median, below, above)]
    logit = np.log(level / (1 - level)) / np.log(9)
    quantile = median + logit * (below if level < 0.5 else above)
    found = QuantileTable(LEVELS, [[-100, 100]], quantile)(*band)
    table = found["quantiles"].numpy()
    assert (table @ weights_of(level)).item() == pytest.approx(quantile)
    assert found["chance"].numpy().item() == pytest.approx(1 - level) == chance_above(table, quantile).item()


@pytest.mark.parametrize(("limit", "chance"), [(-0.1, 1), (0, 0.1), (5, 0)])
def test_nothing_lies_beyond_the_bounds(limit, chance):
    found = QuantileTable(LEVELS, [[0, 5]], limit)(*(np.full((1, 1, 1), x) for x in (-1.0, -4.0, 1.0, 4.0)))
    assert (np.min(found["mean"]), np.min(found["quantiles"]), np.max(found["quantiles"])) == (0, 0, 5)
    assert found["chance"].numpy().item() == pytest.approx(chance)


def test_soft_scale_bends_far_values_in():
    layer = SoftScale()
    layer.build((None, 2))
    layer.adapt(np.linspace(6.8, 13.2, 101)[:, None].repeat(2, 1), np.array([0.5, _]))
    np.testing.assert_allclose(layer(np.array([[18, 4], [1e6, 0]], "float32")), [[1.2, 2.4], [1.5, 0]], 1e-5)


def test_window_summary():
    assert WindowSummary((1,), (2, 9))(column(1, 2, 6)).numpy().tolist() == [[2, 4, 3]]


def test_each_member_is_a_dense_network_of_its_own():
    keras.utils.set_random_seed(0)
    layer, x = Members(2, 3, 1, 1), np.random.default_rng(0).normal(size=(4, 5)).astype("float32")
    np.testing.assert_allclose(layer(x)[0, 0, 0, 0], [0, 0, 1.2816, 1.2816], atol=1e-5)
    layer.kernels[2].assign(np.random.default_rng(1).normal(size=(2, 3, 4)))
    layer.gain.assign(np.log([[[1, 1, 1, 1, 1]], [[2, 1, 1, 1, 0.5]]]) / 4)
    first, second, third = (kernel.numpy()[1] for kernel in layer.kernels)
    raw = ((x * [2, 1, 1, 1, 0.5] @ first).clip(0) @ second).clip(0) @ third
    np.testing.assert_allclose(layer(x)[:, 1, 0, 0, :2], raw[:, :2].cumsum(1), atol=1e-5)


def test_blend():
    one, layer = np.ones((1, 1, 1), "float32"), Blend()
    members = np.array([[1, 0, 0.2816, 1], [3, 2, 0.2816, 1]], "float32").reshape(1, 2, 1, 1, 4)
    layer.build(one.shape, members.shape)
    layer.unit.assign([[10]])
    layer.share.assign(0.25)
    found = np.ravel(layer(100 * one, 6 * one, 0.5 * one, members))
    np.testing.assert_allclose(found, [100 + 5 * (2 + 1), 100 + 5 * (1 + 0.5), 2.916, 10.1], rtol=1e-5)
