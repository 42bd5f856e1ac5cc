"""Splits, windows and simulators: no training."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kerasforecast as kf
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
        actual = windows.actual(origins)
        rows = np.concatenate([windows.window(origins)["readings"], actual], axis=1)[..., 0]
        expected = values[origins, None] + np.arange(1 - lookback, horizon + 1)
        within = expected // 1_000 == values[origins, None] // 1_000
        np.testing.assert_array_equal(rows, np.where(within, expected, np.nan))
        taught.append(actual)
    assert taught[0].max() < taught[1].min() and taught[1].max() < taught[2].min()
    held_out = set(values[-round(0.2 * len(values)) :])
    whole = [v for v in values if {v + 1, v + horizon} <= held_out]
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
