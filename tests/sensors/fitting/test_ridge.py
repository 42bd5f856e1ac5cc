"""The ridge regression, and how it weighs its rows and features."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from kerasforecast.sensors.fitting import ridge as module
from kerasforecast.sensors.fitting.ridge import Rows, ridge

COUNT = 1_000
ROWS = Rows(np.arange(COUNT) * 5 // COUNT, np.arange(COUNT))


def problem(features=4):
    random = np.random.default_rng(0)
    return random.normal(size=(COUNT, features)), random.normal(size=COUNT)


def slopes(x, y, groups=None):
    return ridge(x, y[:, None], ROWS, np.zeros(x.shape[1]) if groups is None else groups)[-1, :-1, 0]


@pytest.mark.parametrize("blank", [0, 0.1, 0.9])
def test_it_matches_scikit_learn_on_the_measured_rows_and_without_each_fold(blank, monkeypatch):
    monkeypatch.setattr(module, "PENALTIES", np.array([0.1]))
    monkeypatch.setattr(module, "_weights", lambda z, *_: np.ones(len(z)))
    x, noise = problem()
    x /= x.std(0)
    y = np.column_stack([x[:, 0] + noise, 3 - x[:, 1] + noise])
    y[np.random.default_rng(1).random(y.shape) < blank] = np.nan
    found = ridge(x, y, ROWS, np.zeros(4))
    for fold, output in np.ndindex(6, 2):
        seen = ~np.isnan(y[:, output])
        rows = seen & (ROWS.folds != fold)
        theirs = Ridge(0.1 * seen.sum()).fit(x[rows], y[rows, output])
        np.testing.assert_allclose(found[fold, :, output], [*theirs.coef_, theirs.intercept_], atol=1e-5)


def test_spikes_do_not_set_the_coefficients():
    x, noise = problem()
    y = x[:, 0] + 0.1 * noise + 20 * (x[:, 1] > 2.3)
    assert np.linalg.lstsq(x, y)[0][1] > 0.3 > 0.1 > abs(slopes(x, y)[1])


@pytest.mark.parametrize("size", [0, 10])
def test_an_idle_or_faulty_stretch_does_not_switch_the_ridge_off(size):
    x, noise = problem()
    y = np.where(ROWS.folds == 0, size * noise, x[:, 0] + 0.3 * noise)
    assert slopes(x, y)[0] > 0.6


@pytest.mark.parametrize("weight", [0, 0.5])
def test_a_group_is_switched_off_only_if_it_tells_nothing(weight):
    x, noise = problem(100)
    found = slopes(x, x[:, 0] + weight * x[:, 1:].sum(1) + noise, np.arange(100) > 0)
    np.testing.assert_allclose(found, [1, *[weight] * 99], atol=0.15 if weight else 0.07)
    assert weight or np.abs(found[1:]).mean() < 0.015  # least squares gives 0.025


@pytest.mark.parametrize(("later", "expected"), [(1, 1), (-1, -1)])
def test_old_rows_count_for_less_once_the_plant_has_changed(later, expected):
    x, noise = problem()
    y = np.where(ROWS.places < 750, 1, later) * x[:, 0] + 0.3 * noise
    found = slopes(x, y)[0]
    assert found == pytest.approx(expected, abs=0.05 if later == 1 else 0.4)


def test_a_drift_in_the_errors_is_not_taken_for_a_slope():
    x, noise = problem(20)
    x, drift = x.cumsum(0), noise.cumsum()
    plain, lasting = (
        ridge(x, (x[:, 0] + drift)[:, None], ROWS, np.zeros(20), lasting=on) for on in (False, True)
    )
    assert np.abs(lasting[-1, 1:-1]).mean() < 0.05 < 0.1 < np.abs(plain[-1, 1:-1]).mean()
