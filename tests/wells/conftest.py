import warnings

import pytest

import kerasforecast as kf
from kerasforecast.errors import DataWarning
from kerasforecast.wells.simulator import waterflood


@pytest.fixture(scope="session")
def flood():
    """Ten simulated years."""
    return waterflood(seed=1001, wells=32, months=120)


@pytest.fixture(scope="session")
def planner(flood):
    """The default model, with two targets and a plan."""
    return kf.WellForecaster(
        wells=flood["wells"],
        horizon=3,
        target=["oil", "water"],
        known=["injection", "days_on"],
        epochs=6,
        refit=False,
        settings={"gat_layers": 1},
    ).fit(flood["production"])


@pytest.fixture
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        yield
