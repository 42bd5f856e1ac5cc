"""Each phase's own answer to injection, and producers that compete for the water."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.errors import DataWarning, InputError
from kerasforecast.wells.algorithms import gains
from kerasforecast.wells.assembly.flood import Flood
from tests.wells.fields import all_pairs, table, thief

pytestmark = pytest.mark.usefixtures("quiet")
FIELD, DAYS = thief(), 31 + 28 + 31


def estimator(*targets):
    return kf.WellForecaster(
        connections=all_pairs(),
        known="injection",
        target=targets,
        horizon=3,
        epochs=2,
        refit=False,
        settings={"gat_layers": 1, "no_edges_baseline": False},
    )


@pytest.fixture(scope="module")
def model():
    return estimator("water", "oil").fit(FIELD)


def steady(months=3, **rates):
    return table("2021-01-01", injection={well: np.full(months, float(rate)) for well, rate in rates.items()})


def volumes(model, plan, history=FIELD, **options):
    forecast = model.predict(history, plan, **options).query("target != 'water_cut'")
    return forecast.pivot_table("p50", "series", "target", "sum")


def test_a_thief_zone_gives_water_without_oil(model):
    more = (volumes(model, steady(I1=1300, I2=1000)) - volumes(model, steady(I1=700, I2=1000))).sum()
    assert 0.9 * 600 * DAYS < more["water"] < 1.01 * 600 * DAYS
    assert abs(more["oil"]) < 0.01 * 600 * DAYS
    more = (volumes(model, steady(I1=1000, I2=1300)) - volumes(model, steady(I1=1000, I2=700))).sum()
    np.testing.assert_allclose(more[["oil", "water"]] / 600 / DAYS, [0.3, 0.7], atol=0.05)


def test_links_are_true_and_the_same_in_either_order(model):
    links = model.links(FIELD)
    sums = links.groupby(["target", "injector"])["sensitivity"].sum()
    np.testing.assert_allclose(sums, [0, 0.3, 1, 0.7], atol=0.04)
    assert (sums.groupby("injector").sum() <= 1 + 1e-6).all() and (links["status"] == "ok").all()
    assert ((links["p10"] <= links["sensitivity"]) & (links["sensitivity"] <= links["p90"])).all()
    other = estimator("oil", "water")
    other.trained_ = other.task.job(other.read(FIELD), other._config()).finish()
    other.options_ = other._options()
    pd.testing.assert_frame_equal(other.links(FIELD), links, atol=1e-4)


def test_links_that_moved_together_are_in_doubt():
    rng = np.random.default_rng(0)
    rate = rng.uniform(0.5, 1.5, 20).repeat(3)

    def doubt(second):
        liquid = np.array([0 * rate, 0 * rate, (rate + second) * rng.lognormal(0, 0.02, 60)])
        pairs = np.array([[0, 2], [1, 2]])
        return gains.fit_gains(
            np.array([rate, second, 0 * rate]), 1.0 * (liquid > 0), liquid, [], pairs, np.ones(2)
        ).liquid.doubt

    assert (doubt(rate) > 5 * doubt(rate[::-1])).all()


def test_a_new_producer_takes_its_neighbours_water(model):
    before = volumes(model, steady(I1=1000, I2=1000))
    after = volumes(model, steady(I1=1000, I2=1000, NEW=0), connections=all_pairs(["P1", "P2", "NEW"]))
    np.testing.assert_allclose(after, np.tile(before.sum() / 3, (3, 1)), rtol=0.12)


def test_a_shut_producer_leaves_its_water_to_the_others_and_may_come_back(model):
    shut = FIELD.copy()
    last = shut["date"] == shut["date"].max()
    shut.loc[last & (shut["well"] == "P1"), ["oil", "water"]] = 0
    with pytest.warns(DataWarning, match="may come back.*'P1'"):
        forecast = model.predict(shut).query("target == 'oil'").set_index("series")
    assert set(forecast.loc["P1", "status"]) == {"stopped"} and set(forecast.loc["P2", "status"]) == {"ok"}
    usual = model.predict(FIELD).query("target == 'oil'").set_index("series")
    assert forecast.loc["P1", "p50"].sum() > 0.5 * usual.loc["P1", "p50"].sum()
    converted = volumes(model, steady(I1=1000, I2=1000, P1=1e-3))
    np.testing.assert_allclose(converted.loc["P2"], volumes(model, steady(I1=1000, I2=1000)).sum(), rtol=0.08)


def test_a_plan_is_followed_past_the_horizon(model):
    plan = pd.concat([steady(12, I1=1000, I2=700).head(12), steady(12, I1=1000, I2=1400).tail(12)])
    oil = model.predict(FIELD, plan, months=24).query("target == 'oil'").groupby("time")["p50"].sum()
    rates = (oil / oil.index.days_in_month).to_numpy()
    np.testing.assert_allclose(rates[[4, 11, 18]], [210, 420, 420], rtol=0.2)


def test_the_layer_against_sums_by_hand():
    """Injector 0 sends 0.6 to well 1 and 0.2 to well 2, which shuts in the last month."""
    layer = Flood(2, 1)
    layer.build(None)
    layer.gain.assign(np.array([0.6, 0.2])[:, None, None] * np.eye(5)[0])
    layer.usual_uptime.assign([1, 1])
    layer.interference.assign(0.5)
    rates, uptime = np.array([[[10, 10], [0, 0], [0, 0]], [[0, 0], [1, 1], [1, 0]]], "float32")[:, None]
    links = np.array([[[0, 1], [0, 2], [-1, -1]]], "int32"), np.array([[0, 1, -1]], "int32"), np.ones((1, 3))
    crowded = 6 / (1 + 0.5 * (0.6 / 0.8 - 1))
    np.testing.assert_allclose(
        layer([rates, uptime, *links])[0, 1, :, 0], [1 + 6, 1 + crowded + (6 - crowded) * np.exp(-4)], 1e-5
    )


def test_links_plan_and_update_from_the_command_line(model, cli, tmp_path):
    run, history, plan = model.save(tmp_path / "run"), tmp_path / "field.csv", tmp_path / "plan.csv"
    FIELD.to_csv(history, index=False)
    assert cli("links", run, history, "--out", tmp_path / "links.csv").exit_code == 0
    assert list(pd.read_csv(tmp_path / "links.csv"))[:4] == ["injector", "producer", "target", "sensitivity"]

    done = cli("plan", run, history, "--months", 6, "--water", 2000, "--out", plan)
    assert done.exit_code == 0 and "expects a gain" in done.output and (tmp_path / "plan.html").exists()
    planned = pd.read_csv(plan)
    assert list(planned) == ["well", "date", "injection"] and len(planned) == 12
    assert planned["injection"].sum() == pytest.approx(2000 * 181)
    assert (
        volumes(model, plan, months=6)["oil"].sum()
        > 1.2 * volumes(model, steady(6, I1=1000, I2=1000), months=6)["oil"].sum()
    )
    assert cli("plan", run, history, "--out", plan).exit_code == 2

    loaded = kf.load(run)
    assert loaded.read(history).fingerprint() == model.read(history).fingerprint()


def test_bad_budgets_and_bounds_are_refused(model):
    for words, options in {
        "the budget is 99999": {"water": 99_999},
        "no well 'I7'.*": {"bounds": pd.DataFrame({"well": ["I7"], "max": [1]})},
        "min no more than max": {"bounds": pd.DataFrame({"well": ["I1"], "min": [5], "max": [1]})},
        "wells that produce: 'P1'": {"bounds": pd.DataFrame({"well": ["P1"], "max": [1]})},
        "water_cost": {"water_cost": -1},
    }.items():
        with pytest.raises(InputError, match=words):
            model.plan(FIELD, **options)
