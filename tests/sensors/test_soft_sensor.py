"""Estimating a lab value that is sampled on a fixed schedule, and reported late."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import kerasforecast as kf
from kerasforecast.sensors.phosphorus import phosphorus
from tests.sensors.plants import QUICK
from tests.serving.check import check_export

EVERY, DELAY = 12, 3


def column(rows, seed):
    """`lab` follows two sensors, and a grade that wanders unseen."""
    random = np.random.default_rng(seed)
    a, b = lfilter([0.4], [1, -0.9], random.normal(size=(2, rows)))
    truth = 50 + 3 * a - 2 * np.roll(b, 5) + lfilter([0.05], [1, -0.995], random.normal(size=rows))
    time = pd.date_range("2024-01-01", periods=rows, freq="h") + pd.Timedelta(days=200 * seed)
    return pd.DataFrame(
        {"time": time, "a": a, "b": b, "lab": np.where(time.hour % EVERY, np.nan, truth)}
    ), truth


NEW, TRUTH = column(900, 1)


@pytest.fixture(scope="module")
def model():
    """Trained on results that the historian repeats."""
    options = {"horizon": 0, "lab_delay": DELAY, "model": "gru", "settings": QUICK}
    return kf.SensorForecaster(target="lab", **options).fit(column(3_000, 0)[0].ffill())


def estimates(model, table):
    return model.backtest(table).predictions.set_index("time").reindex(NEW.time).reset_index()


def test_every_test_row_is_estimated_and_a_repeated_result_counts_once(model):
    rows = model.evaluation_.predictions
    assert len(rows) == 600 and (rows.step == 0).all() and (rows.time == rows.origin).all()
    assert rows.actual.notna().sum() == model.metrics_["origins"] == 600 / EVERY
    np.testing.assert_allclose(*(estimates(model, table).forecast for table in (NEW, NEW.ffill())))


def test_it_beats_the_last_sample_at_every_age_within_its_band(model):
    rows = estimates(model, NEW)[200:]
    errors = pd.DataFrame({"ours": rows.forecast, "last": NEW.lab.shift(DELAY).ffill()}).sub(TRUTH, axis=0)
    by_age = (errors[200:] ** 2).groupby(rows.index % EVERY).mean() ** 0.5
    assert by_age.ours.max() < 0.35 and by_age["last"].min() > 2
    assert 0.68 < np.mean((rows.p10 <= TRUTH[200:]) & (TRUTH[200:] <= rows.p90)) < 0.92
    width = (rows.p90 - rows.p10).groupby((rows.index - DELAY) % EVERY).mean()
    assert width.iloc[0] < width.iloc[-1]


def test_a_result_is_an_input_only_once_it_has_arrived(model):
    usual, changed = (estimates(model, NEW.assign(lab=NEW.lab + by * (NEW.index == 600))) for by in (0, 2))
    moved = (changed.forecast - usual.forecast).abs() > 1e-9
    assert moved.idxmax() == 600 + DELAY and changed.forecast[603] > usual.forecast[603] + 0.5


def test_it_corrects_itself_after_a_shift(model):
    rows = estimates(model, NEW.assign(lab=NEW.lab + 6 * (NEW.index >= 600)))
    assert np.abs(rows.forecast - TRUTH - 6)[640:].mean() < 0.4


def test_predict_and_the_export_estimate_the_last_row(model, tmp_path):
    (row,) = model.predict(NEW).itertuples()
    assert (row.time, row.step, row.status) == (NEW.time.iloc[-1], 0, "ok")
    assert row.forecast == pytest.approx(estimates(model, NEW).forecast.iloc[-1])
    with pytest.warns(kf.DataWarning, match="'lab' has no fresh reading"):
        assert model.predict(NEW.assign(lab=NEW.lab[:800])).status[0] == "target_blank"
    check_export(model.trained_, model.example_, tmp_path)


def test_the_simulated_plant_has_a_lab_value():
    tables = phosphorus(runs=(480,))
    pd.testing.assert_frame_equal(tables["phosphorus_lab"].drop(columns="purity"), tables["phosphorus"])
    assert list(tables["phosphorus_lab"].purity.dropna().index) == list(range(0, 480, 24))
