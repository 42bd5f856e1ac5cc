"""Series that are runs of one recipe."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.sensors.inputs.split import split
from tests.sensors.plants import QUICK, plant


def batches(count=20, rows=60):
    """Only its age tells when a batch leaves its plateau. The names are in no order."""
    random, age = np.random.default_rng(0), np.tile(np.arange(rows), count)
    temp = np.interp(age, [0, 10, 45, 50], [20, 80, 80, 25]) + random.normal(0, 0.3, len(age))
    return pd.DataFrame(
        {"batch": np.repeat([f"B{n}" for n in random.permutation(count)], rows), "temp": temp}
    )


@pytest.mark.parametrize("time", [None, "stamps", "ages"])
@pytest.mark.parametrize(("test_size", "count"), [(None, 4), (3, 3), (300, 5)])
def test_the_last_batches_are_held_out_whole(time, test_size, count):
    table = batches()
    stamps = {"stamps": pd.date_range("2024-01-01", periods=len(table), freq="min"), "ages": table.index % 60}
    options = {"target": "temp", "series": "batch", "time": "t" if time else ()}
    data = kf.SensorForecaster(**options).read(table.assign(t=stamps[time]) if time else table)
    parts = split(data, "default", test_size)
    tested = {data.series_names[series] for series in data.series[parts.test]}
    assert tested == set(table.batch.unique()[-count:]) and len(parts.test) == count * 59


def test_series_that_run_side_by_side_or_share_no_course_are_no_batches():
    daily = pd.concat(plant(100).assign(line=f"l{n}") for n in range(8))
    noise = batches().assign(temp=np.random.default_rng(0).normal(size=1_200).cumsum())
    for table, target, series in ((daily, "y", "line"), (noise, "temp", "batch")):
        data = kf.SensorForecaster(target=target, series=series).read(table)
        assert not split(data, "default", None).batches


def test_a_batch_is_forecast_by_its_age_from_its_first_rows_on():
    table = batches()
    options = {"horizon": 5, "lookback": 8, "model": "gru", "settings": QUICK, "refit": False}
    model = kf.SensorForecaster(target="temp", series="batch", **options).fit(table)
    assert model.metrics_["scores"]["gru"]["rmse"] < 0.7 and 0.7 < model.metrics_["coverage"] < 0.9
    for rows in (2, 44):
        forecast = model.predict(table[:rows].assign(batch="new"))
        np.testing.assert_allclose(forecast.forecast, table.temp[rows : rows + 5], atol=2)
        assert set(forecast.status) == {"ok"}
