"""One model, in the situations of a running plant: faults, outages, plans and a changing process."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import kerasforecast as kf
from tests.sensors.plants import QUICK
from tests.serving.check import check_export

pytestmark = pytest.mark.filterwarnings("ignore::kerasforecast.DataWarning")
HORIZON = 4


def heater(rows, seed, noise=0.3, gain=2.0):
    """`temp` follows the day, the planned `power`, and `flow` three hours late. `sun` rests at zero."""
    random, hour = np.random.default_rng(seed), np.arange(rows)
    flow, power = lfilter([0.6], [1, -0.8], random.normal(size=rows)), random.uniform(0, 10, rows)
    day, wander = np.sin(hour * np.pi / 12), lfilter([noise], [1, -0.7], random.normal(size=rows))
    temp = 80 + 4 * day + 0.5 * power - gain * np.roll(flow, 3) + wander
    sun = (100 * day * random.uniform(0.5, 1, rows)).clip(0).round(1)
    time = pd.date_range("2024-01-01", periods=rows, freq="h") + pd.Timedelta(days=100 * seed)
    return pd.DataFrame({"time": time, "temp": temp, "sun": sun, "flow": flow, "power": power})


NEW = heater(700, 1)


@pytest.fixture(scope="module")
def model():
    options = {
        "known": "power",
        "lookback": 48,
        "quantile": [0.025, 0.975, 0.15],
        "above": 81,
        "refit": False,
    }
    return kf.SensorForecaster(
        target=["temp", "sun"], horizon=HORIZON, model="gru", settings=QUICK, **options
    ).fit(heater(1_500, 0))


def forecast(model, end=600, change=lambda table: table, target="temp", **options):
    """From the rows of NEW before `end`, with what followed as "actual"."""
    found = model.predict(change(NEW[:end].copy()), NEW[end:], **options)
    return found[found.target == target].assign(actual=NEW[target][end : end + HORIZON].to_numpy())


def last_rows(count, name, value):
    def change(table):
        table.loc[table.index[-count:], name] = value(table[name][-count:])
        return table

    return change


def held(rows, low="p10", high="p90"):
    return rows.actual.between(rows[low], rows[high]).mean()


def temps(evaluation):
    return evaluation.predictions.query("target == 'temp'")


@pytest.mark.parametrize("noise", [0.3, 1.5])
def test_the_bands_hold_whatever_the_noise_has_become(model, noise):
    rows = temps(model.backtest(heater(1_200, 2, noise)))
    assert 0.73 < held(rows) < 0.87 and 0.91 < held(rows, "p2.5", "p97.5") < 0.985
    assert rows.chance_above.mean() == pytest.approx((rows.actual > 81).mean(), abs=0.02)


def test_a_backtest_gives_what_predict_would_have_given(model):
    table = NEW.assign(temp=NEW.temp.mask(NEW.index.isin(range(390, 410)))).drop(index=range(200, 230))
    rolled = model.backtest(table).predictions
    for end in (233, 300, 400):
        alone = model.predict(table.loc[: end - 1], table.loc[end:])
        same = rolled[rolled.origin == alone.origin[0]].drop(columns="actual").reset_index(drop=True)
        pd.testing.assert_frame_equal(same, alone, rtol=1e-4, atol=1e-4)


def test_any_quantile_and_chance_come_from_one_distribution(model):
    usual = forecast(model)
    limit = usual["p15"].iloc[0]
    asked = forecast(model, quantile=[0.15, 0.33], above=limit)
    assert list(asked)[5:] == [
        "forecast",
        "p10",
        "p15",
        "p33",
        "p50",
        "p90",
        "chance_above",
        "status",
        "actual",
    ]
    assert asked.chance_above.iloc[0] == pytest.approx(0.85)
    np.testing.assert_allclose(forecast(model, quantile=0.2).chance_above, usual.chance_above)


def test_what_rests_at_zero_is_not_forecast_below_it(model):
    rows = model.evaluation_.predictions.query("target == 'sun'")
    assert rows[["forecast", "p2.5"]].min().tolist() == [0, 0]
    assert not rows.status.str.contains("frozen").any()


@pytest.mark.parametrize(
    ("status", "value"), [("target_blank", lambda x: np.nan), ("target_frozen", lambda x: x.iloc[0])]
)
def test_a_dead_target_is_flagged_and_estimated_from_the_other_sensors(model, status, value):
    ends = range(300, 690, 13)
    rows = pd.concat(forecast(model, end, last_rows(24, "temp", value)) for end in ends)
    assert set(rows.status) == {status} and held(rows) >= 0.7
    assert (rows.forecast - rows.actual).abs().mean() < 0.8  # the last reading is off by 2.5
    healthy = pd.concat(forecast(model, end) for end in ends)
    assert set(healthy.status) == {"ok"} and (rows.p90 - rows.p10).mean() > (healthy.p90 - healthy.p10).mean()


def test_a_fault_is_named_in_a_warning(model):
    with pytest.warns(kf.DataWarning, match="'flow' seems to be frozen"):
        assert set(forecast(model, change=last_rows(12, "flow", lambda x: 0.5)).status) == {"input_frozen"}
    with pytest.warns(kf.DataWarning, match="'flow' has no fresh reading"):
        assert set(forecast(model, change=last_rows(12, "flow", lambda x: np.nan)).status) == {"input_blank"}


def test_the_band_holds_a_target_that_has_jumped(model):
    rows = pd.concat(
        forecast(model, end, last_rows(6, "temp", lambda x: x + 5)) for end in range(300, 690, 39)
    )
    assert held(rows.assign(actual=rows.actual + 5)) >= 0.7


@pytest.mark.parametrize("rows", [1, 30])
def test_after_an_outage_it_forecasts_from_what_there_is(model, rows):
    with pytest.warns(kf.DataWarning, match="last 48 steps are missing"):
        found = forecast(model, change=lambda table: table.drop(index=table.index[-rows - 40 : -rows]))
    assert set(found.status) == {"short_history"} and (found.forecast - found.actual).abs().max() < 6


def test_a_plan_beyond_training_is_extrapolated_and_flagged(model):
    with pytest.warns(kf.DataWarning, match="'power' reaches 30, beyond.*extrapolated"):
        usual, far = (model.predict(NEW[:600], NEW[600:].assign(power=power))[:HORIZON] for power in (5, 30))
    np.testing.assert_allclose(far.forecast - usual.forecast, 12.5, atol=1)
    assert (set(usual.status), set(far.status)) == ({"ok"}, {"beyond_training"})


def test_the_export_gives_the_same_quantiles_and_status(model, tmp_path):
    predictor, tables = (
        model.trained_.predictor,
        (last_rows(24, "temp", lambda x: 80.0)(NEW[:600].copy()), NEW[590:600]),
    )
    requests = [
        predictor.request(predictor.read(table, model.options_), model.options_, NEW[600:])
        for table in tables
    ]
    assert [predictor.run(each)["status"][0, 0] for each in requests] == ["target_frozen", "short_history"]
    assert {"p2.5", "p15", "chance_above", "status"} <= set(model.keras_model.output)
    check_export(model.trained_, model.example_, tmp_path, *requests)


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("rows", [70, 500])
def test_a_healthy_plant_raises_no_alarm(model, seed, rows):
    evaluation = model.backtest(heater(rows, seed))
    assert not evaluation.unfit and "still fit" in evaluation.verdict[-1]


def test_a_changed_plant_does(model):
    assert "'temp' its RMSE" in model.backtest(heater(500, 1, gain=-2)).unfit[0]
    moved = model.backtest(NEW.assign(flow=NEW.flow + 10))
    assert (
        "'flow' in 100% of its readings" in moved.verdict[-2] and "'flow' lie far outside" in moved.unfit[-1]
    )


def test_scores_leave_out_a_frozen_target_and_say_so(model):
    evaluation = model.backtest(NEW.assign(temp=NEW.temp.mask(NEW.index.isin(range(301, 350))).ffill()))
    assert temps(evaluation).actual.isna().sum() == 49 * HORIZON
    assert "49 readings only repeated" in " ".join(evaluation.verdict)


def test_importance_has_each_inputs_sign_and_lag(model, tmp_path):
    stored = kf.load(model.save(tmp_path / "run")).importance_
    pd.testing.assert_frame_equal(
        stored, model.importance_.astype({"sign": float, "lag": float}), check_dtype=False, atol=1e-5
    )
    table = model.importance_.query("target == 'temp'").set_index("input")
    assert table.loc[["flow", "power"], ["sign", "lag"]].to_numpy().tolist() == [[-1, 3], [1, 0]]
    assert table.rise["flow"] > 1 > table.rise["sun"]
