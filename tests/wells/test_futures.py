"""One picture of the future: near and far, for wells and for the field."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import kerasforecast as kf
from kerasforecast.wells.algorithms import futures
from kerasforecast.wells.algorithms.decline import learn_decline
from kerasforecast.wells.algorithms.futures import HIGH, LEVELS, LOW, MIDDLE
from kerasforecast.wells.fitting.bands import fit_comeback
from kerasforecast.wells.table import forecast_table
from tests.wells.fields import declining, table

pytestmark = pytest.mark.usefixtures("quiet")
BAND = ["forecast", "p10", "p50", "p90"]
HISTORY = declining(96)


@pytest.fixture(scope="module")
def model():
    """Asked for more months than the history holds, so that its network learns 12."""
    return kf.WellForecaster(horizon=120, test_size=0, epochs=9, model="gru").fit(HISTORY)


def random_field(seed, wells, months):
    """Wells that are drilled late, build up, grow or decline, rest and stop."""
    rng, month = np.random.default_rng(seed), np.arange(months)
    rates = {}
    for well in range(wells):
        start = rng.integers(months) * (well > 0)
        rate = rng.lognormal(3, 2) * np.exp(
            rng.uniform(-0.04, 0.02) * month + rng.normal(0, rng.uniform(0, 0.4), months)
        )
        rate *= np.where(month < start + rng.integers(6), 0.02, 1)
        rate *= ((rng.random(months) > 0.1) & (month < start + rng.exponential(80))) | (well == 0)
        rates[f"W{well}"] = np.where(month < start, np.nan, rate)
    return table(oil=rates)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.integers(0, 999),
    st.integers(1, 9),
    st.integers(2, 70),
    st.sampled_from([1, 12, 40, 600]),
    st.sampled_from([None, 5.0]),
)
def test_bands_agree_with_themselves(model, seed, wells, past, months, limit):
    history, options = random_field(seed, wells, past), {"months": months, "economic_limit": limit}
    forecast = model.predict(history, totals=True, quantile=[0.025, 0.7], **options)
    reserves = model.reserves(history, quantile=[0.025, 0.7], **options).set_index("series")
    for rows in (forecast, reserves):
        slack = 1e-4 * rows[["p90"]].to_numpy() + 1e-9
        assert (rows["p2.5"] >= 0).all()
        assert (np.diff(rows[["p2.5", "p10", "p50", "p70", "p90"]]) >= -slack).all()
        assert (np.diff(rows[["p10", "forecast", "p90"]]) >= -slack).all()

    each = forecast[forecast["series"] != "(field)"]
    summed = each.groupby("step")[BAND].sum()
    field, cumulative = (
        forecast.query(f"series == '(field)' and target == '{name}'").set_index("step")[BAND]
        for name in ("oil", "cumulative oil")
    )
    for total, parts in (
        (field, summed),
        (cumulative, field.cumsum()),
        (reserves[:-1], each.groupby("series")[BAND].sum()),
    ):
        np.testing.assert_allclose(total["forecast"], parts["forecast"], 1e-3, 1e-6)
        assert (total["p10"] >= 0.999 * parts["p10"]).all() and (total["p90"] <= 1.001 * parts["p90"]).all()
    assert (cumulative.diff()[1:] >= 0).all().all()
    np.testing.assert_allclose(cumulative.iloc[0], field.iloc[0], 1e-5)
    np.testing.assert_allclose(reserves.loc["(field)", BAND].astype(float), cumulative.iloc[-1], 1e-5)
    if wells == 1:
        np.testing.assert_allclose(field, summed, 1e-4, 1e-3 * summed["forecast"].max())


def test_a_long_forecast_follows_the_decline_and_starts_as_the_short_one(model):
    forecast = model.predict(HISTORY, totals=True)
    wells = forecast[forecast["series"] != "(field)"]
    rates = (wells["p50"] / wells["time"].dt.days_in_month).to_numpy().reshape(8, 120)
    np.testing.assert_allclose(
        rates, np.outer(np.arange(100, 900, 100), np.exp(-0.015 * np.arange(96, 216))), 0.08
    )
    assert np.abs(np.diff(np.log(rates[:, 11:])) + 0.015).max() < 0.015
    short = model.predict(HISTORY, totals=True, months=12)
    np.testing.assert_allclose(forecast.query("step <= 12")[BAND], short[BAND], 1e-5)
    reply = model.keras_model(model.trained_.predictor.request(*model._read_new(HISTORY, {})))
    np.testing.assert_allclose(
        short.query("target == 'cumulative oil'")[BAND],
        np.hstack([reply[f"cumulative_{name}"][0] for name in BAND]),
        1e-5,
    )


def test_reserves_end_at_the_economic_limit(model):
    reserves = model.reserves(HISTORY, months=600, economic_limit=20).set_index("series")
    now = np.arange(100, 900, 100) * np.exp(-0.015 * 95.5)
    np.testing.assert_allclose(reserves["p50"][2:-1], (now[2:] - 20) / 0.015 * 30.44, 0.08)
    life = (reserves["last_month"][:-1] - HISTORY["date"].max()).dt.days / 30.44
    np.testing.assert_allclose(life, np.log(now / 20) / 0.015, 0.06, 3)
    np.testing.assert_allclose(reserves["produced"][:-1], HISTORY.groupby("well")["oil"].sum(), 1e-6)
    np.testing.assert_allclose(reserves["ultimate"], reserves["produced"] + reserves["forecast"])


def test_the_chance_above_a_quantile_is_what_lies_above_it(model):
    first = model.predict(HISTORY, months=30, quantile=0.77).iloc[[0, 29]]
    for row, value in first["p77"].items():
        assert model.predict(HISTORY, months=30, above=value)["chance_above"][row] == pytest.approx(
            0.23, abs=1e-3
        )


def test_a_backtest_passes_healthy_months_and_fails_changed_ones(model):
    later = declining(150)
    healthy = model.backtest(later)
    assert not healthy.unfit and "still fit" in healthy.verdict[-1] and not healthy.details["moved"]
    month = later.groupby("well").cumcount()
    changed = model.backtest(
        later.assign(oil=later["oil"] * np.where(month > 95, 90 * np.exp(0.015 * (month - 95)), 1))
    )
    assert changed.unfit and "no longer fit" in changed.verdict[-1] and changed.details["moved"] == ["oil"]


def test_the_fields_band_is_that_of_a_sum_of_normals():
    sizes, together = np.array([1.0, 2.0, 4.0]), 0.3
    wells = futures.future_of(stats.norm.ppf(LEVELS, 100, sizes[:, None]))[None, :, None, None].repeat(4, 2)
    spread = np.sqrt(sizes @ (together + (1 - together) * np.eye(3)) @ sizes)
    field = futures.field_total(wells, together)
    np.testing.assert_allclose(field[0, 0, 0, 1:], stats.norm.ppf(LEVELS, 300, spread), 1e-5)
    total = futures.cumulative(field, futures.carried_shares(0.5, 4))[0, -1, 0, 1:]
    np.testing.assert_allclose(total, stats.norm.ppf(LEVELS, 1200, spread * np.sqrt(4 + 12 * 0.5)), 1e-5)


def test_wells_stop_as_often_as_the_fields_have():
    """Steady wells, of which a fifth stop each year."""
    rng = np.random.default_rng(0)
    rates = 100.0 * (np.arange(96) < rng.exponential(12 / 0.223, (600, 1)))
    decline = learn_decline(rates, 48)
    outcomes = futures.future_of(decline.curve[..., None] * decline.outcomes)[rates[:, -1] > 0].mean(axis=0)
    np.testing.assert_allclose(outcomes[[17, 41], 0], [0.8**1.5, 0.8**3.5], atol=0.08)
    assert outcomes[17, LOW] < 0.05 and outcomes[17, MIDDLE] > 0.85 and outcomes[41, HIGH] > 0.85
    assert not decline.level[rates[:, -12] == 0].any()


@pytest.mark.parametrize("share", [0.2, 0.9])
def test_stopped_wells_come_back_as_often_as_they_have(share):
    gave = 50.0 * (np.arange(200) < 200 * share).reshape(10, 20, 1, 1)
    comeback = fit_comeback(gave, np.full_like(gave, 50), np.ones((10, 20), int), 12)
    assert futures.future_of(comeback)[1, 0, 0, 0] == pytest.approx(share, abs=0.08)


def test_a_run_from_an_earlier_release_forecasts_for_decades():
    stored = Path(__file__).parents[1] / "stored" / "format-2" / "wells"
    old = kf.load(f"{stored}/run")
    near, far = (old.predict(f"{stored}/input.csv", months=months) for months in (None, 240))
    both = near.merge(far, on=["series", "target", "step"])
    np.testing.assert_allclose(both[["forecast_x", "p50_x"]], both[["forecast_y", "p50_y"]], 1e-5)
    yearly = far[far["target"] == far["target"][0]].groupby((far["step"] - 1) // 12)["forecast"].sum()
    assert len(yearly) == 20 and (yearly.diff()[3:] < 0).all()
    assert old.links(f"{stored}/input.csv")["sensitivity"].notna().all()


def test_rates_in_give_rates_out():
    rates = HISTORY.assign(oil=HISTORY["oil"] / HISTORY["date"].dt.days_in_month)
    field = kf.WellForecaster(rates=True).read(rates)
    wells = futures.future_of(np.full((1, 8, 2, 1, len(LEVELS)), 62.0))
    rows = forecast_table(field, np.array([95]), {futures.WELLS: wells})
    np.testing.assert_allclose(rows[["rate", "rate_p10"]][:2], [[2, 2], [62 / 28] * 2], 1e-5)


def test_the_saved_model_takes_a_placeholder_for_a_blank(model):
    def reply(value):
        history = model.example_["history"].copy()
        history[0, 0, -1] = value
        return model.trained_.predictor.run({**model.example_, "history": history})["p50"]

    np.testing.assert_array_equal(reply(-999), reply(np.nan))


def test_the_refitted_model_has_seen_the_last_month(model):
    assert model.trained_.predictor.schema.trained_until == "2022-12"
    assert 0.65 < model.backtest(declining(140)).details["coverage"]["wells"] < 0.95
