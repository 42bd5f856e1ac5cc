"""LightGBM on real fields, and pywaterflood's capacitance-resistance model on simulated ones."""

import lightgbm
import numpy as np
import pandas as pd
from pywaterflood import CRM

from benchmarks import floods, well_cuts
from benchmarks.datasets import WELL_HORIZON, WELL_TEST_MONTHS, Setup

LAGS = 12


def boosted(setup: Setup, name: str, known: str, seed: int) -> dict[str, float]:
    """The calendar-day rate over the well's recent peak, with an L1 loss: a booster for each step."""
    table, _ = setup.field(name)
    monthly = table.astype({"date": "datetime64[s]"}).pivot(index="date", columns="well")
    days = monthly.index.days_in_month.to_numpy()[:, None]
    oil, test = monthly["oil"].to_numpy(), len(monthly) - WELL_TEST_MONTHS
    origin, well = np.nonzero(oil[:-WELL_HORIZON] > 0)

    def lags(values: np.ndarray, last: int) -> np.ndarray:
        padded = np.pad(values / days, [(LAGS, 0), (0, 0)], constant_values=np.nan)
        return padded[origin[:, None] + np.arange(1, LAGS + last + 1), well[:, None]]

    peak, errors = np.nanmax(lags(oil, 0), axis=1), []
    settings = {"objective": "l1", "learning_rate": 0.03, "num_leaves": 15, "feature_fraction": 0.8}
    for step in range(1, WELL_HORIZON + 1):
        planned = [lags(monthly[known].to_numpy(), step)] if known else []
        x = np.hstack([lags(oil, 0) / peak[:, None], *planned])
        actual, unit = oil[origin + step, well], peak * days[origin + step, 0]
        train, scored = (origin + step < test) & ~np.isnan(actual), origin >= test - 1
        rows = lightgbm.Dataset(x[train], (actual / unit)[train], weight=np.sqrt(unit[train]))
        booster = lightgbm.train({**settings, "seed": seed, "verbose": -1}, rows, 300)
        errors.append(np.abs(booster.predict(x[scored]).clip(0) * unit[scored] - actual[scored]))
    return {"mae": np.nanmean(errors)}


def crm(setup: Setup, kind: str, number: int) -> dict[str, float]:
    """Each producer's liquid rate on stream, tied to the oil of its last three running months."""
    flood = dict(np.load(setup.handover(kind, number)))
    oil, days, pairs, test = (flood[name] for name in ("oil", "days_on", "pairs", "test"))
    on_stream = np.where(flood["producing"], days, np.nan)
    liquid = (oil + flood["water"]) / on_stream
    unit = np.nanmedian(liquid)  # its optimiser converges better on rates near 1
    liquid, injection = liquid / unit, flood["injection"] / unit
    origins, errors = np.arange(test - 1, oil.shape[1] - WELL_HORIZON), []
    for well in np.flatnonzero(flood["producing"].any(axis=1)):
        ran = np.flatnonzero(flood["producing"][well])
        fitted, early = np.ones(oil.shape[1]), ran[ran < test]
        if len(early) >= 12:
            months = np.arange(early[0], oil.shape[1])
            near, count = injection[pairs[pairs[:, 1] == well, 0]].T[months], early[-1] - early[0] + 1
            rate = np.interp(months[:count], early, liquid[well, early])[:, None]
            clock = 1.0 + np.arange(len(months))
            model = CRM(tau_selection="per-producer", constraints="up-to one")
            fitted[months] = model.fit(rate, near[:count], clock[:count]).predict(near, clock)[:, 0]
        for origin in origins[oil[well, origins] > 0]:
            recent, later = ran[ran <= origin][-3:], origin + np.arange(1, WELL_HORIZON + 1)
            fraction = np.mean(oil[well, recent] / on_stream[well, recent] / fitted[recent])
            forecast = fraction * fitted[later] * days[well, later] * ~flood["injecting"][well, later]
            errors.append(np.abs(forecast - oil[well, later]))
    return {"mae": np.nanmean(errors)}


def yearly(setup: Setup, name: str) -> dict[str, float]:
    """LightGBM learns each coming year's mean rate from a well's recent means, peak, age and uptime."""
    seen, later = well_cuts.cut(setup, name)
    oil = seen.pivot(index="date", columns="well", values="oil").fillna(0)
    means = {months: oil.rolling(months, min_periods=1).mean() for months in (1, 3, 6, 12, 24, 36)}
    unit, running = np.maximum(means[3], means[12]), (means[3] > 1e-6).to_numpy()
    parts = [*(mean / unit for mean in means.values()), oil.cummax() / unit, (oil.cummax() > 0).cumsum()]
    parts.append((oil > 0).rolling(12, min_periods=1).mean())
    x, total = np.stack(parts, -1), 0.0
    settings = {"objective": "l1", "learning_rate": 0.05, "num_leaves": 15, "verbose": -1}
    for year in range(1, well_cuts.UNSEEN_MONTHS[name] // 12 + 1):
        y = (means[12].shift(-12 * year) / unit).to_numpy()
        train = running & np.isfinite(y)
        rows = lightgbm.Dataset(x[train], y[train], weight=np.sqrt(unit.to_numpy()[train]))
        share = lightgbm.train(settings, rows, 200).predict(x[-1]).clip(0)
        total = total + 12 * share * unit.iloc[-1]
    return {"error": well_cuts.error(total, well_cuts.remaining(seen, later))}


def _fitted_crm(liquid: np.ndarray, injection: np.ndarray) -> CRM:
    model = CRM(tau_selection="per-producer", constraints="up-to one")
    return model.fit(liquid, injection[: len(liquid)], 1.0 + np.arange(len(liquid)))


def streak(setup: Setup) -> dict[str, float]:
    """The liquid is split by a water-oil ratio that is a power of the last two years' cumulative liquid."""
    seen, later = well_cuts.cut(setup, "streak")
    volumes = pd.concat([seen, later]).pivot(index="date", columns="well").dropna(axis=1, how="all")
    days, past = volumes.index.days_in_month.to_numpy()[:, None], seen["date"].nunique()
    oil, water, injection = (volumes[name].to_numpy() for name in ("oil", "water", "injection"))
    unit = days * np.median(injection / days)
    model = _fitted_crm(((oil + water) / unit)[:past], injection / unit)
    liquid = (model.predict(injection / unit, 1.0 + np.arange(len(days))) * unit)[past:]
    logs = np.log(np.vstack([(oil + water)[:past], liquid]).cumsum(axis=0))
    recent = slice(past - 24, past)
    lines = [np.polyfit(x, y, 1) for x, y in zip(logs[recent].T, np.log(water / oil)[recent].T, strict=True)]
    forecast = liquid / (1 + np.exp([np.polyval(*each) for each in zip(lines, logs[past:].T, strict=True)]).T)
    return {
        "oil": np.abs(forecast - oil[past:]).mean(),
        "water": np.abs(liquid - forecast - water[past:]).mean(),
    }


def crm_plan(setup: Setup, number: int) -> dict[str, float]:
    """The water goes first to the injectors whose gains times their producers' oil cuts are highest."""
    seed = setup.draw(1 + number)
    rates, volumes = (
        floods.injection_rates(setup, seed),
        floods.flood(setup, seed)[0].pivot(index="date", columns="well"),
    )
    oil, water = (volumes[name].drop(columns=rates.columns) for name in ("oil", "water"))
    liquid, unit = (oil + water).div(rates.index.days_in_month, axis=0), rates.mean(axis=None)
    model = _fitted_crm(liquid.to_numpy() / unit, rates.to_numpy() / unit)
    worth = (oil / (oil + water))[-6:].mean().to_numpy() @ model.gains
    planned = rates.min()
    for well in rates.columns[np.argsort(-worth)]:
        planned[well] = min(rates[well].max(), planned[well] + rates.iloc[-1].sum() - planned.sum())
    return {"share": floods.gain(setup, seed, planned) / floods.POSSIBLE_GAIN[seed]}
