"""Splits, windows, ridge and simulators: no training."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

import kerasforecast as kf
from kerasforecast.sensors.fitting.calibration import network_reach, network_share
from kerasforecast.sensors.fitting.ridge import chosen_ridge, ridge, tuned_ridge
from kerasforecast.sensors.furnace import furnace
from kerasforecast.sensors.inputs.schema import make_schema
from kerasforecast.sensors.inputs.split import split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.phosphorus import lag, phosphorus
from kerasforecast.sensors.scoring.baselines import naive_forecasts


def hours(values, **options):
    """A series whose reading is its hour, so a window shows which rows it took."""
    table = pd.DataFrame({"time": pd.Timestamp("2024-01-01") + pd.to_timedelta(values, "h"), "y": values})
    return kf.SensorForecaster(target="y", **options).read(table)


@given(st.lists(st.integers(60, 120), min_size=2, max_size=4), st.integers(1, 8), st.integers(1, 4))
def test_windows_are_unbroken_and_the_parts_follow_one_another(stretches, lookback, horizon):
    values = np.concatenate([1_000 * index + np.arange(rows) for index, rows in enumerate(stretches)])
    data = hours(values, lookback=lookback, horizon=horizon)
    try:
        parts = split(data, "default", None)
    except kf.InputError as error:  # a gap can fall so that a period has no whole window
        assert "period has no unbroken" in str(error)
        return
    windows = Windows(data, make_schema(data, parts, calendar=False))
    taught = []
    for origins in (parts.train, parts.validation, parts.test):
        example = windows.example(origins)
        assert (np.diff(np.concatenate([example["readings"], example["actual"]], axis=1), axis=1) == 1).all()
        taught.append(example["actual"])
    assert taught[0].max() < taught[1].min() and taught[1].max() < taught[2].min()
    held_out = set(values[-round(0.2 * len(values)) :])
    whole = [v for v in values if v % 1_000 >= lookback - 1 and {v + 1, v + horizon} <= held_out]
    assert list(values[parts.test]) == whole


@given(st.integers(1, 30), st.sampled_from([None, 0, 0.5, 40]))
def test_the_number_of_rows_that_is_asked_for_is_exact(horizon, test_size):
    def attempt(rows):
        return split(hours(np.arange(rows), horizon=horizon, lookback=10), "default", test_size)

    with pytest.raises(kf.InputError, match="too short: it has 12 rows") as caught:
        attempt(12)
    needed = int(re.search(r"needs (\d+)", str(caught.value))[1])
    assert len(attempt(needed).train) >= 5
    with pytest.raises(kf.InputError, match="too short"):
        attempt(needed - 1)


def test_one_cut_in_time_serves_all_series():
    table = pd.DataFrame(
        {"step": [*range(200), *range(100, 200)], "unit": ["a"] * 200 + ["b"] * 100, "y": range(300)}
    )
    data = kf.SensorForecaster(target="y", time="step", series="unit").read(table)
    assert set(data.times[split(data, "default", 30).test]) == set(range(169, 199))


def test_the_seasonal_baseline_never_reads_past_the_origin():
    data = hours(np.arange(400), horizon=26)
    windows = Windows(data, make_schema(data, split(data, "default", None), calendar=False))
    seasonal = naive_forecasts(windows, np.array([100]))["seasonal"].ravel()
    assert list(seasonal) == [*range(77, 101), 77, 78]


@pytest.mark.parametrize("blank", [0, 0.2, 0.8])
def test_ridge_matches_scikit_learn_on_the_measured_rows(blank):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(100, 5)), random.normal(size=(100, 2))
    y[random.random(y.shape) < blank] = np.nan
    for output, seen in enumerate(~np.isnan(y.T)):
        expected = Ridge(0.1 * seen.sum(), fit_intercept=False).fit(x[seen], y[seen, output]).coef_
        np.testing.assert_allclose(ridge(x, y, [0.1])[0, :, output], expected, atol=1e-10)


def test_the_ridge_discounts_spikes_only_where_validation_gains_by_it():
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 2))
    clean = x @ [[1.0], [2.0]] + random.normal(0, 0.05, (600, 1))
    spiky = clean + 30 * (x[:, :1] > 2)
    train, nothing = (x[:400], spiky[:400]), np.zeros(2, bool)
    fit, choice = tuned_ridge(train, (x[400:], clean[400:]), nothing, 0)
    assert choice.robust
    assert abs(fit[0, 0] - 1) < 0.5 * abs(chosen_ridge(*train, choice._replace(robust=False))[0, 0] - 1)
    np.testing.assert_array_equal(chosen_ridge(*train, choice), fit)
    assert not tuned_ridge(train, (x[400:], spiky[400:]), nothing, 0)[1].robust


def test_a_fault_during_validation_does_not_switch_the_ridge_off():
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 3))
    y = x @ [[1.0], [2.0], [0.0]] + random.normal(0, 0.5, (1000, 1))
    stuck = random.normal(0, 3, (100, 1))  # alone, these rows would choose a fit of zero
    fit, _ = tuned_ridge((x[:900], y[:900]), (x[900:], stuck), np.zeros(3, bool), 0)
    assert fit[1, 0] > 1.5


def test_an_idle_stretch_does_not_switch_the_ridge_off():
    random = np.random.default_rng(0)
    x = random.normal(size=(1000, 2))
    y = x @ [[1.0], [2.0]] + random.normal(0, 0.5, (1000, 1))
    y[:320] = 0
    fit, _ = tuned_ridge((x[:900], y[:900]), (x[900:], y[900:]), np.zeros(2, bool), 0)
    assert fit[1, 0] > 1


@pytest.mark.parametrize(("weight", "damped"), [(0, True), (1, False)])
def test_other_sensors_are_damped_only_if_they_tell_nothing(weight, damped):
    random = np.random.default_rng(0)
    x, others = random.normal(size=(200, 42)), np.arange(42) >= 2
    y = x @ np.where(others, weight, 0.5)[:, None] + random.normal(size=(200, 1))
    _, choice = tuned_ridge((x[:160], y[:160]), (x[160:], y[160:]), others, 0.03)
    assert list(choice.damping < 1) == list(others & damped)


@pytest.mark.parametrize(("swing", "expected"), [(0, 0.9), (0.3 * 10**0.5, 0.6)])
def test_the_networks_share_is_drawn_to_the_prior_as_far_as_stretches_disagree(swing, expected):
    """The second swing gives a standard error of 0.3, as wide as the prior, so the two meet halfway."""
    base = (0.9 + swing * np.tile([1, -1], 5)).reshape(10, 1, 1)
    assert network_share(base, base - 1) == pytest.approx([expected])


def test_the_networks_reach_is_what_validation_saw_and_at_least_one():
    corrections = np.stack([np.linspace(-4, 0, 1001), np.full(1001, 0.2), np.full(1001, np.nan)], -1)[:, None]
    np.testing.assert_allclose(network_reach(corrections), [3.996, 1, 1])


def test_the_zone_is_part_of_the_fingerprint():
    table = pd.DataFrame({"time": pd.date_range("2024", periods=50, freq="h", tz="UTC"), "y": range(50)})
    utc, tokyo = (kf.SensorForecaster(target="y", timezone=zone).read(table) for zone in (None, "Asia/Tokyo"))
    assert utc.fingerprint() != tokyo.fingerprint()


def test_the_furnace_heats_expands_and_shrinks():
    table = furnace()["furnace"]
    assert len(table) == 6_000 and 2_300 < table.temperature.max() < 3_100
    first = table[: (table.power < 0.5).idxmax()]
    assert first.resistance.corr(first.temperature) < -0.9
    assert first.displacement.idxmax() < first.temperature.idxmax()
    pd.testing.assert_frame_equal(table, furnace()["furnace"])


def test_the_phosphorus_plant_follows_its_transfer_functions():
    time = np.arange(30)
    np.testing.assert_allclose(
        lag(np.ones(30), 0.9, 8, 5), 0.9 * (1 - np.exp(-(time - 5).clip(0) / 8)), atol=1e-12
    )
    clean, noisy = (phosphorus(runs=(300, 100), noise=noise)["phosphorus"] for noise in (0, 0.1))
    assert clean.loc[:, "g1":].stack().between(0, 1).all() and clean.g1.nunique() == 1
    np.testing.assert_allclose(clean.s3[4:300], 0.7 * clean.s2[:296], atol=1e-4)
    assert 0.09 < (noisy - clean).abs().max().max() < 0.1001


@pytest.mark.parametrize(("size", "expected"), [(1, []), (10, ["", "a", "b"])])
def test_series_get_scales_of_their_own_only_if_they_are_unlike(size, expected):
    wave = np.sin(np.arange(200))
    table = pd.DataFrame({"unit": np.repeat(["a", "b"], 200), "y": [*wave, *size * wave]})
    data = kf.SensorForecaster(target="y", series="unit").read(table)
    assert make_schema(data, split(data, "default", None), calendar=False).series == expected


def test_calendar_inputs_stay_in_the_zone_of_training():
    table = pd.DataFrame(
        {"time": pd.date_range("2024-01-01", periods=200, freq="h", tz="UTC"), "y": range(200)}
    )
    data = kf.SensorForecaster(target="y").read(table)
    schema = make_schema(data, split(data, "default", None), calendar=True)
    np.testing.assert_array_equal(
        schema.wall_seconds(data.times.tz_convert("Asia/Tokyo")), schema.wall_seconds(data.times)
    )


def test_resampling_leaves_out_a_period_that_is_not_over():
    assert list(hours(np.arange(1, 55), resample="1D").frame.y.dropna()) == [12.5, 36.5]
    assert list(hours(np.arange(1, 72), resample="1D").frame.y.dropna()) == [12.5, 36.5, 60]


def test_dates_are_averaged_within_their_own_month():
    days = pd.date_range("2024-01-01", "2024-03-31")
    data = kf.SensorForecaster(target="y", resample="1month").read(
        pd.DataFrame({"date": days, "y": days.month})
    )
    assert list(data.frame.y) == [1, 2, 3]


def test_a_placeholder_blanks_itself_in_either_precision_and_no_neighbour():
    table = pd.DataFrame({"y": [99999998, 99999999, 99999997, float(np.float32(-999.9)), 1]})
    blank = kf.SensorForecaster(target="y", missing=[99999999, -999.9]).read(table).frame.y.isna()
    assert list(blank) == [False, True, False, True, False]
