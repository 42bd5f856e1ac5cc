import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasforecast.errors import InputError
from kerasforecast.forecasting.calibration import band_factors
from kerasforecast.forecasting.scores import coverage
from kerasforecast.sensors.task import TASK
from kerasforecast.training.losses import pinball
from kerasforecast.training.metrics import compared_with, score
from kerasforecast.training.settings import make_config


def test_metrics_by_hand_and_blanks_are_not_scored():
    scores = score(
        np.array([1, 3, 8, np.nan]), np.array([2, 3, 4, 99]), ["mse", "rmse", "mae", "medae", "r2"]
    )
    assert scores == pytest.approx(
        {"mse": 17 / 3, "rmse": (17 / 3) ** 0.5, "mae": 5 / 3, "medae": 1, "r2": 9 / 26}
    )
    assert np.isnan(score(np.array([np.nan]), np.array([1.0]), ["mae"])["mae"])


def test_margin_says_when_a_model_loses():
    assert [compared_with(9, 10), compared_with(12, 10), compared_with(0, 0)] == [
        "10.0% better than",
        "20.0% worse than",
        "level with",
    ]


def test_pinball_by_hand():
    assert float(pinball(np.float32(3), np.array([1, 2, 5], "float32"))) == pytest.approx(
        (0.2 + 0.5 + 0.2) / 3
    )


@given(st.integers(0, 100), st.floats(0.01, 100))
def test_a_calibrated_band_holds_four_in_five_new_values(seed, width):
    old, new = np.random.default_rng(seed).lognormal(size=(2, 4_000))
    p50 = np.ones_like(old)
    below, above = band_factors(old - p50, width * p50, width * p50)
    assert coverage(new, {"p10": p50 - below * width, "p90": p50 + above * width}) == pytest.approx(
        0.8, abs=0.04
    )


def test_settings_are_typed_like_their_defaults():
    settings = make_config(
        TASK, "gru", "default", {"units": "8", "calendar": "False", "dropout": "0"}
    ).settings
    assert [settings["units"], settings["calendar"], settings["dropout"]] == [8, False, 0.0]


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("unit", 8, "Did you mean 'units'"),
        ("units", 1.5, "whole"),
        ("units", 0, "above 0"),
        ("dropout", 1, "below 1"),
    ],
)
def test_bad_settings_are_named(name, value, message):
    with pytest.raises(InputError, match=message):
        make_config(TASK, "gru", "default", {name: value})
