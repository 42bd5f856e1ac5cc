"""One trained model, asked many questions."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.errors import DataWarning, InputError
from kerasforecast.wells.assembly.daily_rates import days_in_months
from tests.serving.check import check_export

pytestmark = pytest.mark.usefixtures("quiet")
BAND = ["forecast", "p10", "p50", "p90"]
ORIGIN = pd.Timestamp("2024-09-01")


@pytest.fixture(scope="module")
def history(flood):
    return flood["production"][flood["production"]["date"] <= ORIGIN]


@pytest.fixture(scope="module")
def plan(flood):
    later = flood["production"][flood["production"]["date"] > ORIGIN]
    return later[["well", "date", "injection", "days_on"]]


@pytest.fixture(scope="module")
def strongest(planner, history, plan):
    """The injector and the producer of the strongest link whose wells are running."""
    steady = plan.groupby("well")[["days_on", "injection"]].min()
    links = planner.sensitivities(history)
    injects = links["injector"].isin(steady.query("injection > 0").index)
    produces = links["producer"].isin(plan.groupby("well").filter(lambda w: not w["injection"].any())["well"])
    return tuple(
        links[injects & produces & links["producer"].isin(steady.query("days_on > 0").index)].iloc[0, :2]
    )


def changed(table, well, **values):
    return table.assign(
        **{name: table[name].mask(table["well"] == well, new) for name, new in values.items()}
    )


def oil(table):
    return table[table["target"] == "oil"].groupby("series")["forecast"].sum()


def test_it_beats_the_baselines_and_links_help(planner):
    errors = {name: scores["mae"] for name, scores in planner.metrics_["scores"].items()}
    assert errors["smf-gat"] < 0.8 * min(errors["no edges"], errors["Arps decline"], errors["last value"])
    assert 0.65 < planner.metrics_["coverage"]["wells"] < 0.92


def test_the_score_is_that_of_the_test_predictions(planner, flood):
    table = planner.evaluation_.predictions.query("target == 'oil'")
    volumes = flood["production"].set_index(["well", "date"])["oil"]
    np.testing.assert_allclose(
        table["actual"], volumes[zip(table["series"], table["time"], strict=True)], 1e-6
    )
    running = volumes.reindex(zip(table["series"], table["origin"], strict=True)).to_numpy() > 0
    error = (table["p50"] - table["actual"]).abs()[running].mean()
    assert error == pytest.approx(planner.metrics_["scores"]["smf-gat"]["mae"], rel=1e-4)
    assert (table["origin"].nunique(), table["time"].min()) == (22, pd.Timestamp("2023-01-01"))


def test_sensitivities_rank_the_true_connectivities(planner, flood):
    found = planner.sensitivities(flood["production"]).drop(columns="distance")
    ranks = flood["connectivity"].merge(found, how="left").fillna(0).corr("spearman", numeric_only=True)
    assert abs(ranks.loc["connectivity", "distance"]) < 0.5
    assert ranks.loc["connectivity", "sensitivity"] >= 0.7


def test_more_injection_raises_the_connected_producers_oil(planner, flood, history, plan, strongest):
    injector, _ = strongest
    more = changed(plan, injector, injection=1.5 * plan["injection"])
    gain = oil(planner.predict(history, more)) - oil(planner.predict(history, plan))
    truth = flood["connectivity"].query("injector == @injector").set_index("producer")["connectivity"]
    assert (gain > -1e-3).all()
    assert gain[truth.idxmax()] > 0
    assert gain.reindex(truth.index).sum() > 0.8 * gain.sum()


def test_a_sensitivity_is_the_size_of_the_models_own_response(planner, history, plan, strongest):
    injector, producer = strongest
    more = changed(plan, injector, injection=plan["injection"] + 1000)
    gain = oil(planner.predict(history, more)) - oil(planner.predict(history, plan))
    settled = planner.sensitivities(history).set_index(["injector", "producer"])["sensitivity"][strongest]
    assert 0.3 * settled < gain[producer] / 3000 < 1.1 * settled


def test_restarting_an_idle_injector_has_an_effect(planner, history, plan, strongest):
    injector, producer = strongest
    idle = changed(history, injector, injection=history["injection"].mask(history["date"].dt.year > 2022, 0))
    still_idle = planner.predict(idle, changed(plan, injector, injection=0))
    assert oil(planner.predict(idle, plan))[producer] > 1.1 * oil(still_idle)[producer]
    assert oil(still_idle).get(injector, 0) == 0


@pytest.mark.parametrize("values", [{"days_on": 0}, {"injection": 3000}])
def test_a_well_planned_as_shut_in_or_converted_gives_zero(planner, history, plan, strongest, values):
    table = planner.predict(history, changed(plan, strongest[1], **values))
    own = table[table["series"] == strongest[1]]
    assert len(own) == 6 and not own[BAND].to_numpy().any()


def test_a_shut_injectors_blank_is_zero(planner, history, plan, strongest):
    shut = (history["well"] == strongest[0]) & (history["date"] >= "2024-07-01")

    def forecast(value):
        idle = {
            "injection": history["injection"].mask(shut, value),
            "days_on": history["days_on"].mask(shut, 0),
        }
        return oil(planner.predict(history.assign(**idle), plan))

    np.testing.assert_allclose(forecast(np.nan), forecast(0), rtol=1e-5)


def test_a_well_that_runs_without_producing_is_no_new_producer(planner, history, plan, strongest):
    """Such as a gas injector."""
    dry = changed(history, strongest[1], oil=0, water=0, gas=0, injection=0, days_on=28)
    assert oil(planner.predict(dry, plan)).get(strongest[1], 0) == 0


def test_restarting_a_well_that_the_model_has_forgotten_is_pointed_out(planner, history, plan, strongest):
    well, early = strongest[1], history["date"] < "2023-06-01"
    shut = changed(
        history, well, **{name: history[name] * early for name in ("oil", "water", "gas", "days_on")}
    )
    with pytest.warns(DataWarning, match=f"typical well: '{well}'"):
        planner.predict(shut, plan)


def test_bands_totals_and_water_cut(planner, history, plan):
    table = planner.predict(history, plan, totals=True)
    assert list(table) == ["series", "target", "origin", "time", "step", *BAND, "status", "unit"]
    assert (np.diff(table[["p10", "p50", "p90"]]) >= 0).all() and (table[BAND] >= 0).all().all()
    field, wells = (table[(table["series"] == "(field)") == flag] for flag in (True, False))
    summed = wells.query("target == 'oil'").groupby("step")[BAND].sum()
    total = field.query("target == 'oil'").set_index("step")
    np.testing.assert_allclose(total["forecast"], summed["forecast"], 1e-5)
    np.testing.assert_allclose(
        field.query("target == 'cumulative oil'")["forecast"], total["forecast"].cumsum(), 1e-5
    )
    assert not np.allclose(total["p10"], summed["p10"], 0.005)
    means = wells.pivot(index=["series", "step"], columns="target", values="forecast").dropna()
    np.testing.assert_allclose(means["water_cut"], means["water"] / (means["oil"] + means["water"]), 1e-5)


def test_later_months_never_reach_an_earlier_forecast(planner, history, plan):
    """The test predictions were made with the whole table at hand."""
    tested = planner.evaluation_.predictions.query("origin == @ORIGIN and target == 'oil'")
    both = tested.merge(planner.predict(history, plan), on=["series", "target", "time"])
    assert len(both) == len(tested) > 30
    np.testing.assert_allclose(both["p50_x"], both["p50_y"], rtol=1e-4)


def test_neither_the_wells_order_nor_batch_mates_change_a_forecast(planner, history, plan):
    trained = planner.trained_
    request = trained.predictor.request(trained.predictor.read(history, planner.options_), None, plan)
    order = np.random.default_rng(0).permutation(request["history"].shape[1])
    moved = {name: request[name][:, order] for name in ("history", "plan", "well")}
    moved["links"] = np.where(request["links"] < 0, -1, np.argsort(order)[request["links"]])
    mate = {**request, "history": request["history"] * 0.5}
    batch = {name: np.concatenate([mate[name], {**request, **moved}[name]]) for name in request}
    np.testing.assert_allclose(
        trained.predictor.run(batch)["p50"][1], trained.predictor.run(request)["p50"][0, order], 1e-4
    )


def test_a_well_a_thousand_times_smaller_keeps_its_own_scale(planner, history, plan, strongest):
    well = strongest[1]
    small = changed(history, well, **{name: history[name] / 1000 for name in ("oil", "water", "gas")})
    assert 1000 * oil(planner.predict(small, plan))[well] == pytest.approx(
        oil(planner.predict(history, plan))[well], 0.15
    )


def test_new_wells_get_forecasts_without_retraining(planner, flood, history, plan, strongest):
    old = strongest[1]
    drilled = history[history["well"] == old].tail(2).assign(well="drilled")
    planned = [plan[plan["well"] == old].assign(well=name) for name in ("drilled", "planned")]
    data, future = pd.concat([history, drilled]), pd.concat([plan, *planned])
    with pytest.raises(InputError, match="'drilled' .* no coordinates"):
        planner.predict(data, future)
    site = flood["wells"][flood["wells"]["well"] == old]
    sites = pd.concat(site.assign(well=name, x=site["x"] + 50) for name in ("drilled", "planned"))
    forecast = oil(planner.predict(data, future, wells=sites))
    assert forecast["drilled"] == pytest.approx(forecast[old], 0.4)
    assert forecast["planned"] > 0


def test_a_late_report_is_not_a_shut_in(planner, history, strongest):
    well = strongest[1]

    def silent_for(months):
        return history[(history["well"] != well) | (history["date"] <= ORIGIN - pd.DateOffset(months=months))]

    with pytest.warns(DataWarning, match=f"from their last report: '{well}'"):
        assert oil(planner.predict(silent_for(1)))[well] > 0.6 * oil(planner.predict(history))[well]
    with pytest.warns(DataWarning, match="taken as closed"):
        assert oil(planner.predict(silent_for(5)))[well] == 0


def test_doubtful_plans_are_pointed_out(planner, history, plan, strongest):
    injector = strongest[0]
    with pytest.warns(DataWarning, match=f"'{injector}'.* outside what was seen"):
        planner.predict(history, changed(plan, injector, injection=1e5))
    with pytest.warns(DataWarning, match=f"no 'injection' for '{injector}'"):
        planner.predict(history, plan[plan["well"] != injector])
    with pytest.raises(InputError, match="does not cover 2024-12"):
        planner.predict(history, plan[plan["date"] < "2024-12"])
    with pytest.raises(InputError, match=f"negative .*'{injector}'"):
        planner.predict(history, changed(plan, injector, injection=-5))


def test_the_model_knows_how_long_months_are():
    for origin in (190001, 200001, 202311):
        months = pd.period_range(f"{origin // 100}-{origin % 100}", periods=15, freq="M") - 2
        np.testing.assert_array_equal(
            days_in_months(np.array([origin], "int32"), -2, 12)[0], months.days_in_month
        )


def test_a_saved_run_predicts_and_backtests_the_same(planner, flood, history, plan, tmp_path):
    loaded = kf.load(planner.save(tmp_path / "run"))
    pd.testing.assert_frame_equal(loaded.predict(history, plan), planner.predict(history, plan))
    scores = loaded.backtest(flood["production"]).scores["smf-gat"]
    assert scores == pytest.approx(planner.metrics_["scores"]["smf-gat"])
    assert loaded.read(flood["production"]).fingerprint() == planner.read(flood["production"]).fingerprint()
    report = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert all(words in report for words in ("Field map", "by well", "total", "Arps decline", "no edges"))
    assert all(words in report for words in ("in the long run", "hindcast beside Arps", "Field map: water"))


def test_a_backtest_reads_an_idle_injectors_blank_as_zero(planner, flood):
    table = flood["production"]
    blanks = table.assign(injection=table["injection"].mask(table["injection"] == 0))
    scores = planner.backtest(blanks).scores["smf-gat"]
    assert scores == pytest.approx(planner.metrics_["scores"]["smf-gat"])


def test_a_backtest_scores_only_forecasts_that_had_their_whole_history(planner, flood):
    table = flood["production"]
    with pytest.warns(DataWarning, match="before 2023-12 are not scored"):
        found = planner.backtest(table[table["date"] >= "2023-01-01"]).predictions
    assert found["origin"].min() == pd.Timestamp("2023-12-01")
    with pytest.warns(DataWarning, match="score worse"):
        planner.backtest(table[table["date"] >= "2024-06-01"])


def test_the_export_serves_any_field_and_refuses_bad_values(planner, history, plan, tmp_path):
    trained, example = planner.trained_, planner.example_
    fewer = history[history["well"] > "I008"]
    request = trained.predictor.request(trained.predictor.read(fewer, planner.options_), None)
    refused = {
        words: {**example, name: np.full_like(example[name], value)}
        for name, value, words in [
            ("links", 32, "its own sample"),
            ("well", "P999", "Unknown well"),
            ("origin", 202413, "a year and a month"),
            ("plan", -1, "not negative"),
        ]
    }
    check_export(trained, example, tmp_path, request, refused=refused)
