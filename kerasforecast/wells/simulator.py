"""A simulated five-spot waterflood whose injector-producer connectivities are known.

Each producer's liquid follows a capacitance-resistance model (Yousef et al., 2006), and its oil
fraction falls with the liquid that it has produced.
"""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from kerasforecast.errors import InputError
from kerasforecast.limits import check_limit

SPACING = 400.0  # metres between producers
REACH = 1.75 * SPACING


def waterflood(
    seed: int = 0, wells: int = 296, months: int = 27, noise: float = 0.03
) -> dict[str, pd.DataFrame]:
    """Simulate monthly volumes in m³. Returns the tables production, wells and connectivity.

    `connectivity` is the share of an injector's water that supports a producer. `noise` is the
    relative error of each reported volume.
    """
    if wells < 4 or months < 2:
        raise InputError("A simulated flood needs at least 4 wells and 2 months.")
    check_limit("wells", wells, "The simulation")
    check_limit("months", months, "The simulation")
    rng = np.random.default_rng(seed)
    position, injector = _five_spot(wells, rng)
    month = np.arange(months)
    dates = pd.date_range("2015-01-01", periods=months, freq="MS")
    days = dates.days_in_month.to_numpy()

    drilled = np.where(rng.random(wells) < 0.08, rng.integers(1, months, wells), 0)
    converts = ~injector & (drilled == 0) & (rng.random(wells) < 0.05)
    injects_from = np.where(injector, 0, np.where(converts, rng.integers(months // 3, months, wells), months))
    exists, injects = month >= drilled[:, None], month >= injects_from[:, None]
    uptime = np.round(_uptime(wells, months, rng) * days) / days * exists
    injection = _injection_rates(wells, months, rng) * uptime * injects

    source, target, share = _connect(position, injects_from < months, ~injector, rng)
    arriving = np.zeros((wells, months))
    np.add.at(arriving, target, share[:, None] * injection[source])
    potential = _liquid_rates(arriving, rng)
    liquid = potential * uptime * ~injects
    oil = liquid * _oil_fraction(liquid, rng)

    def reported(rate: np.ndarray) -> np.ndarray:
        return np.round(rate * days * rng.lognormal(0, noise, rate.shape), 1)[exists]

    names = np.array([f"{'I' if injector[well] else 'P'}{well + 1:03}" for well in range(wells)])
    pressure = 120 + 0.3 * np.where(injects, injection, potential) + rng.normal(0, 3, liquid.shape)
    rows, columns = np.nonzero(exists)
    production = {
        "well": names[rows],
        "date": dates[columns],
        "oil": reported(oil),
        "water": reported(liquid - oil),
        "gas": reported(oil * rng.uniform(50, 90, (wells, 1))),
        "injection": np.round(injection * days, 1)[exists],
        "days_on": np.round(uptime * days).astype(int)[exists],
        "pressure": np.round(pressure, 1)[exists],
    }
    connectivity = {
        "injector": names[source],
        "producer": names[target],
        "distance": np.linalg.norm(position[source] - position[target], axis=1).round(1),
        "connectivity": share.round(5),
    }
    return {
        "production": pd.DataFrame(production),
        "wells": pd.DataFrame({"well": names, "x": position[:, 0], "y": position[:, 1]}),
        "connectivity": pd.DataFrame(connectivity),
    }


def _five_spot(wells: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows of producers and rows of injectors in turn, half a spacing apart."""
    row, column = np.divmod(np.arange(wells), int(np.ceil(np.sqrt(wells / 2))))
    grid = np.column_stack([column + row % 2 / 2, row / 2])
    return np.round((grid + 1 + rng.normal(0, 0.04, grid.shape)) * SPACING, 1), row % 2 == 1


def _connect(
    position: np.ndarray, injects: np.ndarray, produces: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Shares that fall gently with distance, and are then upset by channels, faults and patchy rock."""
    pairs = KDTree(position).query_pairs(REACH, output_type="ndarray")
    pairs = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0)
    source, target = pairs[injects[pairs[:, 0]] & produces[pairs[:, 1]]].T
    offset = position[target] - position[source]
    distance = np.linalg.norm(offset, axis=1)

    def direction() -> np.ndarray:
        angle = rng.uniform(0, np.pi)
        return np.array([np.cos(angle), np.sin(angle)])

    weight = np.exp(-distance / (2 * SPACING)) * rng.lognormal(0, 0.8, len(source))
    weight *= 1 + 4 * (offset @ direction() / distance) ** 8
    for _ in range(1 + len(position) // 100):
        side = (position - rng.choice(position) - SPACING / 4) @ direction() > 0
        weight[side[source] != side[target]] *= 0.05
    in_zone = rng.uniform(0.75, 0.95, len(position))
    return source, target, in_zone[source] * weight / np.bincount(source, weight)[source]


def _uptime(wells: int, months: int, rng: np.random.Generator) -> np.ndarray:
    """Shut-ins of a few months, and short outages."""
    uptime = np.where(rng.random((wells, months)) < 0.08, rng.uniform(0.4, 0.95, (wells, months)), 1.0)
    for well, start in np.argwhere(rng.random((wells, months)) < 0.015):
        uptime[well, start : start + rng.integers(1, 5)] = 0
    return uptime


def _injection_rates(wells: int, months: int, rng: np.random.Generator) -> np.ndarray:
    """Set points in m³ a day, each held for about four months."""
    changes = rng.random((wells, months)) < 0.25
    held_since = np.maximum.accumulate(np.where(changes, np.arange(months), 0), axis=1)
    levels = np.take_along_axis(rng.uniform(0.3, 1.7, (wells, months)), held_since, axis=1)
    return rng.lognormal(np.log(120), 0.25, (wells, 1)) * levels


def _liquid_rates(arriving: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """What each producer would give if it were open: fading primary drive plus lagged support."""
    wells, months = arriving.shape
    kept = np.exp(-1 / rng.uniform(0.5, 3.0, wells))
    supported = arriving.copy()
    for month in range(1, months):
        supported[:, month] = kept * supported[:, month - 1] + (1 - kept) * arriving[:, month]
    primary = rng.lognormal(np.log(20), 0.5, (wells, 1))
    return supported + primary * np.exp(-np.arange(months) / rng.uniform(30, 90, (wells, 1)))


def _oil_fraction(liquid: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The water-oil ratio grows as a power of the cumulative liquid."""
    wells = len(liquid)
    swept = np.cumsum(liquid, axis=1) / (np.maximum(liquid.max(axis=1, keepdims=True), 1) * 30)
    ratio = (rng.uniform(0.2, 0.8, (wells, 1)) + swept * rng.uniform(0.7, 1.3, (wells, 1))) ** 1.4
    return 1 / (1 + ratio)
