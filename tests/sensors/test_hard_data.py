"""Drift, lab values, huge offsets and constants, with the default recipe."""

from functools import partial

import keras
import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import kerasforecast as kf
from tests.sensors.plants import QUICK, plant

forecaster = partial(kf.SensorForecaster, refit=False)


def wander(random, rows, memory=0.95):
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=rows))


def rmse(model):
    return {row: scores["rmse"] for row, scores in model.metrics_["scores"].items()}


def test_sensors_that_drift_out_of_range_do_not_drag_the_forecast_below_the_last_value():
    random, rows = np.random.default_rng(0), 3_000
    x = wander(random, rows)
    table = pd.DataFrame(
        {"x": x + random.normal(0, 0.1, rows), "y": np.roll(x, 3) + random.normal(0, 0.2, rows)}
    )
    drift = np.clip(np.arange(rows) - 0.8 * rows, 0, None) / 40  # none before the test; 15 spreads at its end
    model = forecaster(target="y", horizon=4, settings={"epochs": 3}).fit(table.add(drift, axis=0))
    assert rmse(model)["dse-cnn-bilstm"] <= rmse(model)["last value"]
    for column in table:  # and with one sensor drifting while the other holds
        scores = model.backtest(table.assign(**{column: table[column] - drift})[-700:]).scores
        assert scores["dse-cnn-bilstm"]["rmse"] <= scores["last value"]["rmse"]


def test_a_cycle_is_still_forecast_when_the_level_has_drifted_away():
    random, step = np.random.default_rng(0), np.arange(2_000)
    drift = step / 400
    table = pd.DataFrame({"y": 1.0 * (step % 30 < 9) + random.normal(0, 0.05, len(step))})
    model = forecaster(target="y", horizon=6, model="gru", settings=QUICK).fit(table)
    scores = model.backtest(table.add(drift, axis=0)[-300:]).scores
    assert scores["gru"]["rmse"] < 0.4 * scores["last value"]["rmse"]


def test_another_sensors_drift_leaves_a_targets_return_to_its_mean_in_the_forecast():
    random, rows = np.random.default_rng(0), 2_000
    table = pd.DataFrame({"y": wander(random, rows, 0.3), "x": wander(random, rows)})
    model = forecaster(target="y", horizon=24, model="gru", settings=QUICK).fit(table)
    steady, drifted = (model.backtest(table.assign(x=table.x + by)[-400:]).scores["gru"] for by in (0, 50))
    assert drifted["rmse"] < 1.02 * steady["rmse"]

    # A client that builds its own request gets no help from the reader.
    blank, corrupt = ({**model.example_, "readings": model.example_["readings"].copy()} for _ in range(2))
    blank["readings"][:, -1, 0], corrupt["readings"][:, -1, 0] = np.nan, 1e10
    np.testing.assert_array_equal(
        *(model.trained_.predictor.run(each)["forecast"] for each in (blank, corrupt))
    )
    with pytest.warns(kf.DataWarning) as caught:
        model.predict(table.assign(y=np.geomspace(1, 5e9, rows)))
    assert "Declare it" in str(caught[0].message) and "no fresh reading" in str(caught[1].message)


def test_a_lab_value_is_forecast_from_the_sensors_and_scored_only_where_measured():
    random, rows = np.random.default_rng(1), 3_000
    x = wander(random, rows)
    table = pd.DataFrame({"x": x, "lab": np.where(np.arange(rows) % 12 == 0, 5 + 2 * np.roll(x, 4), np.nan)})
    model = forecaster(target="lab", horizon=2, settings=QUICK).fit(table)
    assert model.evaluation_.predictions.actual.notna().mean() == pytest.approx(1 / 12, abs=0.01)
    assert rmse(model)["dse-cnn-bilstm"] < 0.4 * rmse(model)["last value"]
    forecast = model.predict(table)
    assert list(forecast.time) == [rows, rows + 1]
    np.testing.assert_allclose(forecast.forecast, 5 + 2 * x[-4:-2], atol=0.8)


def test_a_large_meter_a_constant_and_a_single_delay():
    rows = np.arange(400)
    table = pd.DataFrame(
        {"meter": 5e9 + np.sin(rows / 3), "flat": 7.0, "broken": np.where(rows == 9, np.inf, rows % 5)}
    )
    model = forecaster(target=["meter", "flat"], delay=5, settings=QUICK).fit(table)
    with pytest.warns(kf.DataWarning, match="broken"):
        forecast = model.predict(table)
    assert list(forecast.step) == [5, 5] and list(forecast.time) == [404, 404]
    np.testing.assert_allclose(forecast.forecast, [5e9 + np.sin(404 / 3), 7], atol=0.05, rtol=0)


def test_a_plain_network_needs_to_take_nothing_but_the_window():
    def spec(extra):
        def build(window, channels, horizon, targets, **_):
            x = keras.Input((window, channels))
            return keras.Model(x, keras.layers.Dense(targets + extra)(x[:, -horizon:]))

        return kf.ModelSpec("plain", build, {}, {})

    options = {"target": "y", "horizon": 2, "lookback": 8, "epochs": 1}
    scores = rmse(forecaster(model=spec(0), **options).fit(plant(200)))
    assert scores["plain"] < scores["last value"]
    with pytest.raises(kf.InputError, match=r"plain must return .* here \(2, 1\), not \(2, 2\)"):
        forecaster(model=spec(1), **options).fit(plant(200))


def test_a_diverging_fit_names_its_likely_cause():
    table = pd.DataFrame({"y": np.sin(np.arange(200))})
    with pytest.raises(kf.InputError, match="loss became (nan|inf).*learning rate"):
        forecaster(target="y", recipe="paper", settings={**QUICK, "learning_rate": 1e30}).fit(table)


def test_many_labels_get_embeddings(tmp_path):
    """Past 32 labels, each kind of column gets an embedding, which must be learned and saved."""
    lines = [plant(60, seed, 2.0**seed).assign(line=f"l{seed}", site=f"s{seed}") for seed in range(34)]
    table = pd.concat(lines, ignore_index=True).drop(columns="grade")
    table = table.assign(
        lot=[f"lot{row % 35}" for row in table.index], job=[f"j{row % 37}" for row in table.index]
    )
    options = {"series": "line", "known": "job", "static": "site", "lookback": 6, "model": "gru"}
    kept = forecaster(target="y", horizon=2, settings=QUICK, **options).fit(table)
    loaded = kf.load(kept.save(tmp_path / "run"))
    layers = loaded.keras_model.get_layer("forecaster").layers
    assert sum("embedding" in layer.name for layer in layers) == 5  # `job` past and ahead
    np.testing.assert_allclose(
        *(each.trained_.predictor.run(kept.example_)["p90"] for each in (loaded, kept))
    )
