"""The default model, with every kind of input."""

import base64
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import kerasforecast as kf
from tests.sensors.plants import QUICK, plant, two_lines
from tests.serving.check import check_export

HORIZON = 3
X = "<script>温度$x$"


@pytest.fixture(scope="module")
def table():
    table = two_lines(600).rename(columns={"x": X})
    table.loc[np.random.default_rng(0).random(len(table)) < 0.03, "y"] = np.nan
    table.loc[50, X] = -200
    return table


@pytest.fixture(scope="module")
def history(table):
    return table.groupby("line").head(-HORIZON)


@pytest.fixture(scope="module")
def future(table):
    return table.groupby("line").tail(HORIZON)[["line", "time", "feed", "grade"]]


def forecaster(**changes):
    options = {"series": "line", "known": ["feed", "grade"], "static": ["area", "site"], "missing": -200}
    return kf.SensorForecaster(target="y", horizon=HORIZON, lookback=24, settings=QUICK, **options, **changes)


@pytest.fixture(scope="module")
def model(history):
    return forecaster(refit=False).fit(history)


def test_forecasts_each_series_on_its_own_scale_and_calendar(model, history, future, table):
    forecast = model.predict(history, future)
    assert " ".join(forecast) == "series target origin time step forecast p10 p50 p90 status"
    assert list(forecast.series) == ["007"] * 3 + ["big"] * 3
    assert list(forecast.time) == list(future.time) and list(forecast.step) == [1, 2, 3] * 2
    assert (forecast.origin == history.time.max()).all()
    near = forecast.step.to_numpy() <= 2  # x explains y two steps on, and no further
    np.testing.assert_allclose(forecast.forecast[near], table.y[future.index].fillna(0)[near], rtol=0.15)


def test_known_columns_move_the_forecast_by_their_true_effect(model, history, future):
    usual = model.predict(history, future.assign(grade="A", feed=0.0)).forecast
    for change in ({"grade": "B", "feed": 0.0}, {"grade": "A", "feed": 1.0}):
        rise = model.predict(history, future.assign(**change)).forecast - usual
        np.testing.assert_allclose(rise / np.repeat([1, 1000], 3), 1, atol=0.35)


def test_rows_after_the_last_reading_serve_as_the_future(model, history, future):
    pd.testing.assert_frame_equal(model.predict(pd.concat([history, future])), model.predict(history, future))
    with pytest.raises(kf.InputError, match="feed, grade.*2024-01-25 21:00.*`future`"):
        model.predict(history)


def test_a_future_table_that_lacks_a_row_is_named(model, history, future):
    with pytest.raises(kf.InputError, match="(?s)(?=.*big)(?=.*2024-01-25 23:00)"):
        model.predict(history, future[:-1])


def test_a_short_history_is_flagged(model, history, future):
    with pytest.warns(kf.DataWarning, match="last 24 steps are missing in series '007' and 'big'"):
        assert model.predict(history.groupby("line").tail(10), future).status.str.contains("short").all()


def test_the_scores_are_those_of_the_predictions_and_skip_blanks(model, history):
    rows = model.evaluation_.predictions
    held_out = round(0.2 * 597)
    assert len(rows) == 2 * (held_out - HORIZON + 1) * HORIZON
    assert rows.time.min() == history.time.unique()[-held_out]
    truth = rows.merge(history, left_on=["series", "time"], right_on=["line", "time"]).y
    np.testing.assert_array_equal(rows.actual, truth)
    assert rows.actual.isna().any()

    scores, seen = model.metrics_["scores"], rows.dropna()
    assert scores["dse-cnn-bilstm"]["rmse"] == pytest.approx(
        ((seen.forecast - seen.actual) ** 2).mean() ** 0.5
    )
    latest = history.assign(latest=history.groupby("line").y.ffill())
    last = seen.merge(latest, left_on=["series", "origin"], right_on=["line", "time"])
    assert scores["last value"]["mae"] == pytest.approx((last.latest - last.actual).abs().mean())
    assert scores["dse-cnn-bilstm"]["rmse"] < 0.5 * scores["last value"]["rmse"]
    assert model.metrics_["coverage"] == pytest.approx(seen.actual.between(seen.p10, seen.p90).mean())
    assert 0.7 < model.metrics_["coverage"] < 0.9


def test_later_rows_change_neither_a_forecast_nor_the_weights(model, history, future):
    rows = model.evaluation_.predictions
    origin = rows.origin.min()
    changed, later = history.copy(), history.time > origin
    changed.loc[later, ["y", X]] = changed.loc[later, ["y", X]] * -7 + 1e4
    other = clone(model).fit(changed)
    for ours, theirs in zip(model.keras_model.get_weights(), other.keras_model.get_weights(), strict=True):
        np.testing.assert_array_equal(ours, theirs)
    first, columns = rows.origin == origin, ["forecast", "p10", "p50", "p90"]
    np.testing.assert_allclose(other.evaluation_.predictions[first][columns], rows[first][columns], rtol=1e-6)
    assert not np.allclose(other.evaluation_.predictions.forecast, rows.forecast)

    # And `predict`, given nothing later, says the same.
    forecast = model.predict(history[~later], history[later])
    np.testing.assert_allclose(forecast[columns], rows[first][columns], rtol=1e-5)


def test_predict_says_what_training_never_saw(model, history, future):
    with pytest.warns(kf.DataWarning, match="'feed' reaches 50 in series '007', beyond"):
        model.predict(history, future.assign(feed=50.0))
    with pytest.warns(kf.DataWarning, match="'grade' has labels that training never saw.*'C'"):
        assert "unknown_label" in model.predict(history, future.assign(grade="C")).status[0]


def test_a_new_series_gets_a_forecast_on_its_own_scale(model, history, future):
    def new(table):
        return table[table.line == "007"].assign(line="new")

    with pytest.warns(kf.DataWarning, match="not trained on series 'new'"):
        forecast = model.predict(new(history).assign(y=lambda rows: rows.y * 30), new(future))
    assert "new_series" in forecast.status[0]
    np.testing.assert_allclose(forecast.forecast, 30 * model.predict(history, future).forecast[:3], rtol=0.15)


def test_backtest_repeats_the_test_predictions(model, history, tmp_path):
    with pytest.warns(kf.DataWarning, match="80% of these forecasts are from before training ended"):
        rolled = model.backtest(history, tmp_path).predictions
    both = model.evaluation_.predictions.merge(rolled, on=["series", "origin", "step"])
    assert len(both) == len(model.evaluation_.predictions)
    np.testing.assert_allclose(both.forecast_x, both.forecast_y, rtol=1e-5)
    assert "linear" in json.loads((tmp_path / "metrics.json").read_text())["scores"]


def test_the_report_is_self_contained_and_keeps_names_as_text(model, tmp_path):
    page = (model.save(tmp_path / "run") / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "http" not in page.replace("http-equiv", "")
    figures = {
        title: base64.b64decode(data).decode()
        for title, data in re.findall(r'alt="(.*?)" src=".*?,(.*?)"', page)
    }
    assert list(figures) == [
        "Forecast against actual",
        "How the band held",
        "Error by step",
        "Which inputs mattered",
        "Squeeze-and-excitation weights",
        "Learning curve",
    ]
    assert "&lt;script&gt;温度$x$" in figures["Which inputs mattered"]


def test_the_export_takes_raw_readings_and_refuses_unknown_ids(model, history, future, tmp_path):
    request = model.trained_.predictor.request(
        model.trained_.predictor.read(history, model.options_), model.options_, future
    )
    blank, placeholder = ({**request, "readings": request["readings"].copy()} for _ in range(2))
    blank["readings"][:, -1, 1], placeholder["readings"][:, -1, 1] = np.nan, -200
    np.testing.assert_array_equal(
        model.trained_.predictor.run(blank)["forecast"], model.trained_.predictor.run(placeholder)["forecast"]
    )
    refused = {"Unknown series": {**request, "series": np.array(["007", "7"], object)}}
    check_export(model.trained_, model.example_, tmp_path, request, blank, placeholder, refused=refused)


def test_refit_learns_from_the_test_period_which_the_scores_have_not_seen(history, future):
    """A grade that first comes in the test period adds 3."""
    new = (history.time > history.time.unique()[-100]) & (history.grade == "A")
    changed = history.assign(
        grade=history.grade.mask(new, "C"), y=history.y + new * np.where(history.line == "big", 3_000, 3)
    )
    refitted = forecaster().fit(changed)
    assert refitted.metrics_["refit"] and refitted.metrics_["scores"]["dse-cnn-bilstm"]["rmse"] > 800
    usual, other = (refitted.predict(changed, future.assign(grade=grade)).forecast for grade in "AC")
    np.testing.assert_allclose((other - usual)[::3] / [1, 1_000], 3, atol=0.8)


def test_the_range_warning_is_by_series(model, history, future):
    with pytest.warns(kf.DataWarning, match="'y' reaches .* in series '007'"):
        model.predict(history.assign(y=history.y.where(history.line == "big", history.y * 100)), future)


def test_a_file_saved_otherwise_than_the_training_file_is_read(model, history, future, tmp_path, monkeypatch):
    history.to_csv(tmp_path / "plain.csv", index=False)
    monkeypatch.setattr(model, "options_", replace(model.options_, header_row=3, separator=";"))
    np.testing.assert_allclose(
        model.predict(tmp_path / "plain.csv", future).p50, model.predict(history, future).p50
    )


def test_the_decimal_mark_reaches_the_future_file(model, history, future, tmp_path):
    plan = future.assign(feed=0.125)
    plan.to_csv(tmp_path / "plan.csv", index=False, sep="\t", decimal=",")
    found = model.predict(history, tmp_path / "plan.csv", decimal=",")
    pd.testing.assert_frame_equal(found, model.predict(history, plan))
    plan.to_csv(tmp_path / "plain.csv", index=False)
    pd.testing.assert_frame_equal(model.predict(history, tmp_path / "plain.csv", decimal=","), found)


def test_trials_share_the_ridges_only_where_their_features_are_the_same():
    table = plant(200).drop(columns="grade")
    model = kf.SensorForecaster(target="y", horizon=2, model="gru", lookback=6, settings={"members": 0})

    def linear(data, **settings):
        job = model.task.job(data, replace(model, settings=model.settings | settings)._config())
        return job.rolling.single(job.windows, job.split.test)["linear"]

    shared = model.read(table)
    linear(shared)
    for settings, kept in (
        ({"relative": False, "window": 4}, 1),
        ({"calendar": False, "scaling": "unit"}, 2),
    ):
        np.testing.assert_array_equal(linear(shared, **settings), linear(model.read(table), **settings))
        assert len(shared.ridges) == kept
