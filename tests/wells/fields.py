"""Small fields whose future is known."""

import numpy as np
import pandas as pd


def table(start="2015-01-01", **rates):
    """Each column's daily rates, as {well: rates}, in a table of monthly volumes. NaN is no row."""
    wide = {name: pd.DataFrame(by_well) for name, by_well in rates.items()}
    dates = pd.date_range(start, periods=len(next(iter(wide.values()))), freq="MS", name="date")
    volumes = {
        name: part.set_axis(dates).mul(dates.days_in_month, axis=0).stack() for name, part in wide.items()
    }
    return pd.concat(volumes, axis=1).dropna(how="all").rename_axis(["date", "well"]).reset_index()


def held_rates(rng, months, low=500, high=1500):
    return rng.uniform(low, high, months // 3 + 1).repeat(3)[:months]


def thief(months=72, seed=0):
    """All of I1's water comes back as water. I2's brings 0.3 of oil. P1 and P2 share both, or rest."""
    rng = np.random.default_rng(seed)
    first, second = held_rates(rng, months), held_rates(rng, months)
    running = np.ones((2, months))
    running[0, 10:-8:17] = running[1, 4:-8:13] = 0
    shares = dict(zip(["P1", "P2"], running / np.maximum(running.sum(axis=0), 1), strict=True))
    return table(
        oil={well: share * 0.3 * second * rng.lognormal(0, 0.01, months) for well, share in shares.items()},
        water={
            well: share * (first + 0.7 * second) * rng.lognormal(0, 0.01, months)
            for well, share in shares.items()
        },
        injection={"I1": first, "I2": second},
    )


def all_pairs(producers=("P1", "P2")):
    return pd.DataFrame([(i, p) for i in ("I1", "I2") for p in producers], columns=["injector", "producer"])


def declining(months, wells=8, seed=0):
    """Well k makes 100 (k + 1) exp(-0.015 t) a day."""
    rng, month = np.random.default_rng(seed), np.arange(months)
    return table(
        oil={
            f"W{k}": 100 * (k + 1) * np.exp(-0.015 * month) * rng.lognormal(0, 0.02, months)
            for k in range(wells)
        }
    )
