"""LightGBM on real fields, and pywaterflood's capacitance-resistance model on simulated ones."""

import lightgbm
import numpy as np
from pywaterflood import CRM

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


def crm(setup: Setup, number: int) -> dict[str, float]:
    """Each producer's liquid rate on stream, tied to the oil of its last three running months."""
    flood = dict(np.load(setup.handover("flood", number)))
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
