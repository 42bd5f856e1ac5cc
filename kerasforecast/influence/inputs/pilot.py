"""A short simulation on a graph that a model has not seen, by which the model checks itself there."""

from collections.abc import Collection

import numpy as np
import scipy  # loads stats and optimize on first use, which ranking the training graph never needs

from kerasforecast.influence.data import FeaturedGraph

PILOT_COLUMNS = ("guide", "simulated", "pull", "error")
_CUTS = 6
_GROUPS, _FEWEST_IN_A_GROUP = 6, 50
_LEAST_GAIN = 0.0005


def pilot(network: FeaturedGraph, simulated: Collection[str]) -> np.ndarray:
    """[nodes, PILOT_COLUMNS], as `PilotCheck` takes them. All 0 if the graph was `simulated` in training."""
    rows, spreads = (
        np.zeros((len(network.graph), len(PILOT_COLUMNS)), np.float32),
        network.feature("spread") > 0,
    )
    if network.outbreak_key not in simulated and spreads.any():
        first, second = (half[spreads] for half in network.pilot_halves)
        cases = guide(network.feature("spread")[spreads], first, second)
        pull, error = _misfit(cases, first, second, network.pilot_runs)
        rows[spreads] = np.column_stack([cases, (first + second) / 2, pull, error])
    return rows


def guide(spread: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A rising function of `spread`, so of the same ranks, that fits two halves of a simulation.

    It leaves `spread` as it is, as far as the halves differ as much from each other as from that.
    """
    fitted = _rising(spread, (first + second) / 2)
    noise = np.sum((_rising(spread, first) - _rising(spread, second)) ** 2) / 4
    change = np.sum((fitted - spread) ** 2)
    return spread + (fitted - spread) * np.clip(1 - 2 * noise / (change or 1), 0, 0.999)


def _misfit(
    cases: np.ndarray, first: np.ndarray, second: np.ndarray, runs: int
) -> tuple[np.ndarray, np.ndarray]:
    """How far to pull each node from `cases` to the simulation, and the standard error of the result.

    Among nodes of like size, what both halves hold against `cases` is its error, and what parts them is
    their own noise. Only error beyond doubt earns a pull, and only if the ranking gains by it.
    """
    count = np.clip(len(cases) // _FEWEST_IN_A_GROUP, 1, _GROUPS)
    shared = (first / cases - 1) * (second / cases - 1)
    # A case that is rare enough may be missed by both halves alike.
    noise = np.maximum(((first - second) / cases) ** 2 / 4, np.maximum(1 - cases, 0) / (2 * runs * cases))
    groups = [
        (np.log(cases[rows]).mean(), shared[rows].mean(), shared[rows].var() / len(rows), noise[rows].mean())
        for rows in np.array_split(np.argsort(cases), count)
    ]
    sizes, *columns = np.transpose(groups)
    misfit, doubt, noise = (np.interp(np.log(cases), sizes, column) for column in columns)
    certain = np.maximum(misfit - 2 * np.sqrt(doubt), 0)
    pull = certain / np.maximum(certain + noise, 1e-12)
    pull *= _rank_gain(cases, first, second, pull / (2 - pull)) > _LEAST_GAIN
    # The last term stands for the error of the guide's own curve.
    return pull, cases * np.sqrt((1 - pull) ** 2 * np.maximum(misfit, 0) + pull**2 * noise + noise / 10)


def _rank_gain(cases: np.ndarray, first: np.ndarray, second: np.ndarray, pull: np.ndarray) -> float:
    """The rise in Kendall's τ with each half, when `cases` are pulled towards the other. NaN if all tie."""
    if np.ptp(cases) == 0:
        return np.nan
    tau = scipy.stats.kendalltau
    gains = [
        tau(judge, cases + pull * (half - cases)).statistic - tau(judge, cases).statistic
        for half, judge in ((first, second), (second, first))
    ]
    return float(np.mean(gains))


def _rising(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Straight lines from the origin through the means of groups of x, pooled where y would fall."""
    order = np.argsort(x)
    # Half of the cuts part the nodes evenly, and half the cases, so that the few top nodes have their own.
    shares = np.linspace(0, 1, _CUTS + 1)[:-1]
    cuts = np.append(shares * len(order), np.searchsorted(np.cumsum(x[order]), shares * x.sum())).astype(int)
    starts = np.unique(np.searchsorted(x[order], x[order][cuts]))
    counts = np.diff(starts, append=len(order))
    pooled = scipy.optimize.isotonic_regression(np.add.reduceat(y[order], starts) / counts, weights=counts)
    firsts = pooled.blocks[:-1]
    xs, ys = np.add.reduceat(x[order], starts[firsts]) / pooled.weights, pooled.x[firsts]
    return np.where(x > xs[-1], x * ys[-1] / xs[-1], np.interp(x, np.append(0, xs), np.append(0, ys)))
