import statistics
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import keras
import numpy as np
import pandas as pd
from sklearn.base import clone

import kerasforecast as kf
from benchmarks import floods, well_cuts
from benchmarks.datasets import WELL_HORIZON, WELL_TEST_MONTHS, Setup
from kerasforecast.core.protocol import FitOptions
from kerasforecast.models import smf_gat
from kerasforecast.models.registry import registry
from kerasforecast.models.spec import ModelSpec
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.links import find_links, link_radius
from kerasforecast.wells.planning.plan import best_plan
from kerasforecast.wells.scoring.baselines import arps
from kerasforecast.wells.simulator import waterflood


def _errors(model: kf.WellForecaster) -> dict[str, float]:
    held = {f"{kind} in band": share for kind, share in model.metrics_["coverage"].items()}
    return held | {row: each["mae"] for row, each in model.metrics_["scores"].items()}


def field(setup: Setup, name: str, known: str, seed: int) -> dict[str, float]:
    production, wells = setup.field(name)
    model = kf.WellForecaster(
        wells=wells,
        horizon=WELL_HORIZON,
        known=known or (),
        test_size=WELL_TEST_MONTHS,
        seed=seed,
        refit=False,
    )
    return _errors(model.fit(production))


def _hand_over(path: Path, data: Field) -> None:
    np.savez(
        path,
        **{name: data.column(name) for name in ("oil", "water")},
        days_on=data.column("days_on") if data.columns.days_on else data.days * data.producing,
        injection=np.nan_to_num(data.column("injection") / data.days).astype(float),
        producing=data.producing,
        injecting=data.injecting,
        pairs=find_links(data, link_radius(data, 16), data.injectors, data.producers).pairs,
        test=len(data.months) - WELL_TEST_MONTHS,
    )


def flood(setup: Setup, number: int) -> dict[str, float]:
    """A simulated field of 36 wells and 96 months, with its injection and time on stream known ahead."""
    tables = waterflood(setup.draw(number), wells=36, months=96)
    model = kf.WellForecaster(
        wells=tables["wells"],
        horizon=WELL_HORIZON,
        known=["injection", "days_on"],
        test_size=WELL_TEST_MONTHS,
        refit=False,
    )
    data = model.read(tables["production"])
    _hand_over(setup.handover("flood", number), data)
    found = model.fit(data).sensitivities(tables["production"])[["injector", "producer", "sensitivity"]]
    # Every true link counts, with a sensitivity of zero if the model lacks it.
    ranks = tables["connectivity"].merge(found, how="left").fillna(0).corr("spearman", numeric_only=True)
    return _errors(model) | {
        "spearman": ranks.loc["connectivity", "sensitivity"],
        "nearness": -ranks.loc["connectivity", "distance"],
    }


def life(setup: Setup, name: str) -> dict[str, float]:
    """Each well's cumulative oil over the unseen years, and how often the bands held that and the field's."""
    seen, later = well_cuts.cut(setup, name)
    months, actual = well_cuts.UNSEEN_MONTHS[name], well_cuts.remaining(seen, later)
    model = kf.WellForecaster(horizon=12, test_size=0).fit(seen)
    reserves = model.reserves(seen, months=months).set_index("series")
    total = model.predict(seen, months=months, totals=True).query("target == 'cumulative oil'")
    happened = later[later["well"].isin(reserves.index)].groupby("date")["oil"].sum().cumsum().to_numpy()
    data, wells = model.read(seen), reserves.loc[actual.index]
    padded = np.pad(data.values, [(0, 0), (0, months), (0, 0)], constant_values=np.nan)
    longer = replace(
        data, values=padded, horizon=months, months=pd.period_range(data.months[0], periods=padded.shape[1])
    )
    declined = arps(longer, "oil", np.array([len(data.months) - 1]))[0].sum(axis=1)
    return {
        "error": well_cuts.error(reserves["p50"], actual),
        "Arps decline": well_cuts.error(pd.Series(declined, data.wells), actual),
        "wells in band": actual.between(wells["p10"], wells["p90"]).mean(),
        "field in band": np.mean((total["p10"] <= happened) & (happened <= total["p90"])),
        **{f"field {kind} / actual": total[kind].iloc[-1] / happened[-1] for kind in ("p10", "p50", "p90")},
    }


def streak(setup: Setup, seed: int) -> dict[str, float]:
    seen, later = well_cuts.cut(setup, "streak")
    wells = setup.data / "wells" / "streak" / "wells.csv"
    options = {"horizon": 12, "known": "injection", "target": ["oil", "water"], "test_size": 0, "seed": seed}
    forecast = (
        kf.WellForecaster(wells=wells, **options)
        .fit(seen)
        .predict(seen, later[["well", "date", "injection"]])
    )
    both = forecast.merge(
        later.melt(["well", "date"]),
        left_on=["series", "time", "target"],
        right_on=["well", "date", "variable"],
    )
    return (both["p50"] - both["value"]).abs().groupby(both["target"]).mean().to_dict()


def opm(setup: Setup, number: int) -> dict[str, float]:
    """A flood from OPM Flow: three months ahead, the links against the true ones, and a plan replayed."""
    seed = setup.draw(1 + number)
    production, wells = floods.flood(setup, seed)
    options = {"wells": wells, "horizon": WELL_HORIZON, "known": "injection", "test_size": WELL_TEST_MONTHS}
    model = kf.WellForecaster(target=["oil", "water"], **options).fit(production)
    _hand_over(setup.handover("opm", number), model.read(production))
    spec = registry("wells")["smf-gat"]
    kept = {name: value for name, value in spec.settings.items() if name != "gat_layers"}
    spec = ModelSpec("no attention", partial(smf_gat, gat_layers=0), settings=kept)
    plain = clone(model).set_params(model=spec, settings={"no_edges_baseline": False}, refit=False)
    found = _errors(model) | {spec.name: _errors(plain.fit(production))[spec.name]}

    for target, links in floods.true_links(setup, seed).merge(model.links(production)).groupby("target"):
        found[f"{target} links"] = links["sensitivity"].corr(links["true"])
        found[f"{target} nearness"] = (1 / links["distance"]).corr(links["true"])
        found[f"{target} links in band"] = links["true"].clip(0).between(links["p10"], links["p90"]).mean()

    plan = model.plan(production, months=floods.PLAN_MONTHS)
    gain = floods.gain(setup, seed, pd.DataFrame(plan.attrs["changes"]).set_index("well")["planned"])
    expected = plan.attrs["gain"]
    return found | {
        "share": gain / floods.POSSIBLE_GAIN[seed],
        "expected / actual": expected["forecast"] / gain if gain else 1.0,
        "gain in band": expected["p10"] <= gain <= expected["p90"],
    }


def plan_time(setup: Setup) -> dict[str, float]:
    """300 simulated wells with ten years of history. The plan needs no network, so none is trained."""
    tables = waterflood(setup.draw(0), wells=300, months=120)
    start = time.perf_counter()
    best_plan(
        kf.WellForecaster(wells=tables["wells"]).read(tables["production"]), floods.PLAN_MONTHS, None, {}, 0.0
    )
    return {"seconds": time.perf_counter() - start}


def reserves_time(setup: Setup) -> dict[str, float]:
    """3,000 simulated wells with ten years of history, from a model that was trained on a few of them."""
    production = waterflood(setup.draw(0), wells=3000, months=120)["production"]
    few = production[production["well"].isin(production["well"].unique()[:60])]
    model = kf.WellForecaster(horizon=12, epochs=1, refit=False).fit(few)
    start = time.perf_counter()
    model.reserves(production, months=360, economic_limit=1)
    return {"seconds": time.perf_counter() - start}


def epoch(setup: Setup) -> dict[str, float]:
    """The paper's recipe at the paper's size, with validation."""
    tables, ends = waterflood(wells=296, months=27), []
    model = kf.WellForecaster(wells=tables["wells"], recipe="paper", epochs=40)
    job = model.task.job(model.read(tables["production"]), model._config())
    np.savez(setup.handover("smf-gat"), **job.scaled, batch=job.batch, training=job.split.validation - 1)
    job.fit(
        FitOptions([keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))])
    )
    return {"ms": 1000 * statistics.median(np.diff(ends))}


def large(setup: Setup) -> dict[str, float]:
    """3,000 simulated wells for 120 months. Memory peaks within one epoch."""
    tables = waterflood(wells=3000, months=120)
    model = kf.WellForecaster(wells=tables["wells"], horizon=WELL_HORIZON, epochs=1).fit(tables["production"])
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "run"))
    model.predict(tables["production"])
    return {}
