"""What is fitted outside gradient descent, and the layers that hold it."""

import keras
import numpy as np
import pytest

from kerasforecast.influence.fitting.band import fit_band
from kerasforecast.influence.fitting.forest import as_layer, fit_trees
from kerasforecast.influence.fitting.heads import Calibration, HeadFit
from kerasforecast.influence.fitting.linear import trust_beside_stack
from kerasforecast.influence.fitting.scaling import fit_scaling
from kerasforecast.influence.fitting.stack import fit_stack
from kerasforecast.influence.recipes import RECIPES
from kerasforecast.layers.recipe.kernel_sum import BLOCK, KernelSum
from kerasforecast.layers.recipe.pilot_check import PilotCheck
from kerasforecast.training.runner import probe


def test_the_forest_layer_gives_what_scikit_learns_trees_do():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 60, 3)).astype(np.float32)
    trees = fit_trees(x, np.sin(3 * x[:, 0]), np.arange(60), rng)[0][:3]
    expected = sum(
        share * tree.predict(np.round(new * 1024)) for tree, share in zip(trees, (1, 2, 4), strict=True)
    )
    np.testing.assert_allclose(as_layer(trees, np.array([1, 2, 4]), 3)(new), expected, atol=1e-5)


def test_the_kernel_sum_by_hand():
    layer, centres, heights = KernelSum(2), np.zeros((2, BLOCK, 2)), np.zeros((2, BLOCK))
    centres[1, 7], heights[1, 7], heights[0, 0] = (3, 4), 2, -1
    layer.build((None, 2))
    layer.set_weights([np.array([1, 2]), centres, heights])
    expected = [[2 * np.exp(-5) - 1], [2 - np.exp(-5)]]
    np.testing.assert_allclose(layer(np.array([[0.0, 0], [3, 2]])), expected, rtol=1e-6)


def test_a_stacks_left_out_error_is_its_error_on_new_rows():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 400, 4))
    y, truth = (np.abs(v[:, 0]) + v[:, 1] * v[:, 2] + rng.normal(0, 0.5, 400) - 0.8 for v in (x, new))
    port = keras.Input((4,))
    stack = fit_stack(x, y, np.ones(400), 0, "stack")
    error = np.mean((probe({"x": port}, {"y": stack.layers(port)})({"x": new})["y"][:, 0] - truth) ** 2)
    assert error < 0.45 * truth.var()
    assert np.mean((stack.left_out - y) ** 2) == pytest.approx(error, rel=0.25)


def test_the_band_is_wide_where_errors_are_large_and_holds_four_in_five():
    rng = np.random.default_rng(0)
    x, new = rng.normal(size=(2, 2000, 3))
    errors, actual = (rng.normal(size=2000) * np.exp(v[:, 0] / 2) for v in (x, new))
    _, low, high = np.asarray(fit_band(x, errors)([np.zeros((2000, 1)), new])).T
    for rows in (new[:, 0] < 0, new[:, 0] > 0):
        assert ((low < actual) & (actual < high))[rows].mean() == pytest.approx(0.8, abs=0.06)


def test_beside_a_stack_few_nodes_leave_the_usual_trust_and_many_decide():
    signal, noise = np.random.default_rng(0).normal(size=(2, 4000))
    assert trust_beside_stack(signal[:8] / 10, noise[:8], np.ones(8)) == pytest.approx(0.2, abs=0.03)
    assert trust_beside_stack(signal, 0.7 * signal + noise, np.ones(4000)) == pytest.approx(0.7, abs=0.05)


def test_a_model_is_followed_only_on_the_graphs_whose_pilot_bears_it_out():
    right, wrong = np.exp(np.random.default_rng(0).normal(0, 0.1, (2, 300)))
    guide, zeros = np.full(300, 10 * right.mean()), np.zeros(300)
    pilot = np.column_stack([guide, 10 * right, zeros, zeros + 1])
    pulled = pilot + [0, 0, 0.5, 0]
    predicted = 1 + np.concatenate([30 * right, 30 * wrong, 30 * wrong, 30 * wrong])
    inputs = [predicted] * 3 + [np.vstack([pilot, pilot, pulled, 0 * pilot]), np.repeat(np.arange(4), 300)]
    found, low, _ = (np.reshape(values, (4, 300)) for values in PilotCheck()(inputs))
    expected = [10 * right, guide, (guide + 10 * right) / 2, 30 * wrong]
    np.testing.assert_allclose(found - 1, expected, rtol=2e-3)
    np.testing.assert_allclose((found - low)[:, 0], [1.2816] * 3 + [0], atol=1e-4)


def test_beside_a_nearly_exact_stack_the_network_counts_little_and_the_band_allows_for_it():
    rng = np.random.default_rng(0)
    x, outputs = rng.choice([0.0, 1.0], (300, 2)), rng.normal(size=300)
    labels = (x[:, 0] != x[:, 1]) + rng.normal(0, 0.01, 300)  # which no straight line fits
    scaling = fit_scaling(x.astype(np.float32), ["a", "b"], labels, "file", RECIPES["paper"])
    fit, rows = HeadFit([x], scaling, True, True, 0), np.arange(300) < 5
    assert fit.calibrate(rows, outputs[rows]).trusts[0] < 0.01
    (head,) = fit.heads(Calibration([0.5]), 1.0, outputs)
    _, low, high = np.asarray(head.band([np.zeros((300, 1)), x])).T
    assert (high - low).mean() == pytest.approx(2 * 1.28 * 0.5, rel=0.2)
