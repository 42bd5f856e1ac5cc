import numpy as np
import pytest
from sklearn.linear_model import Ridge

from kerasforecast.influence.fitting import linear
from kerasforecast.influence.scoring.evaluate import kendall, top_overlap
from kerasforecast.influence.table import ranking
from tests.influence.helpers import matrix, networks


def test_ridge_and_its_left_out_predictions_match_refitting(monkeypatch):
    monkeypatch.setattr(linear, "_PENALTIES", np.array([3.0]))
    rng = np.random.default_rng(0)
    x, y, weights = rng.normal(size=(12, 4)), rng.normal(size=12), np.r_[0, np.linspace(0.5, 1.5, 11)]
    ours = linear.fit_ridge(x, y, weights)
    theirs = Ridge(3.0).fit(x, y, weights)
    np.testing.assert_allclose([*ours.coefficients, ours.intercept], [*theirs.coef_, theirs.intercept_])
    without = [Ridge(3.0).fit(x, y, weights * (np.arange(12) != row)).predict(x)[row] for row in range(12)]
    np.testing.assert_allclose(ours.left_out, without)


def test_corrections_are_trusted_as_far_as_they_help():
    signal, noise = np.random.default_rng(0).normal(size=(2, 400))
    weights = np.ones(400)
    assert linear.trust_in(2 * signal, signal + noise / 10, weights) == pytest.approx(0.5, abs=0.01)
    assert linear.trust_in(signal / 2, signal, weights) == 1
    assert linear.trust_in(-signal, signal, weights) == linear.trust_in(0 * signal, signal, weights) == 0


def test_rank_scores_by_hand():
    actual = np.array([4.0, 3, 2, 1])
    assert kendall(actual, np.array([3.0, 2, 2, 1])) == pytest.approx(5 / np.sqrt(6 * 5))
    assert np.isnan(kendall(actual, np.ones(4)))
    assert top_overlap(actual, np.array([9.0, 1, 8, 2]), 2) == 0.5
    assert top_overlap(actual, np.ones(4), 1) == 0.25


def test_ranks_count_from_the_best_within_each_graph():
    data = networks([matrix([(0, 1), (1, 2)]), matrix([(0, 1)])])
    table = ranking(data, np.arange(5), {"predicted": np.array([1.0, 5, 1, 2, 3])})
    assert table["node"].tolist() == [1, 0, 2, 1, 0]
    assert table["rank"].tolist() == [1, 2, 2, 1, 2]
    assert table["graph"].tolist() == ["the matrix 1"] * 3 + ["the matrix 2"] * 2
