"""Fit the shape of the wells' futures to what happened. Arrays are [origins, wells, steps, targets]."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtrit

from kerasforecast.forecasting.calibration import band_factors
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.wells import data
from kerasforecast.wells.algorithms import futures
from kerasforecast.wells.algorithms.futures import HIGH, LEVELS, LOW, MIDDLE, NORMAL, Dependence

ENOUGH = 30  # validation cases that make a step's calibration
LONGEST_TAIL = 30  # in half-widths of the band
# What is assumed until the field shows otherwise, and for how many cases that counts.
USUAL_SHAPE, SHAPE_CASES = stdtrit(4, LEVELS) / stdtrit(4, QUANTILES.levels[-1]), 3
FIRST_COMEBACK, COMEBACK_FADE, COMEBACK_SPREAD, COMEBACK_CASES = 0.7, 0.75, 0.2, 4
DEPENDENCE_CASES = 6
CORRELATIONS = np.array([0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0])
# A total's cases are few and overlap, so its band aims higher than a well's.
TOTALS_HELD = 0.85


def fit_stretch(
    errors: np.ndarray, below: np.ndarray, above: np.ndarray, validating: np.ndarray
) -> np.ndarray:
    """[steps, targets, levels]. Each step has its own width, and all share one shape.

    A step with few cases among the origins that are `validating` uses all. As the network has seen those, its
    band is stretched no less than the step before's.
    """
    factors = np.ones((*errors.shape[2:], 2))
    for step, target in np.ndindex(*errors.shape[2:]):
        enough = np.sum(~np.isnan(errors[validating, :, step, target])) >= ENOUGH
        cases = validating if enough else slice(None)
        found = band_factors(*(part[cases, :, step, target] for part in (errors, below, above)))
        factors[step, target] = found if enough or not step else np.maximum(found, factors[step - 1, target])
    widths = np.where(errors < 0, below * factors[..., 0], above * factors[..., 1])[validating]
    shapes = [
        _shape(errors[validating][..., target], widths[..., target]) for target in range(errors.shape[3])
    ]
    return np.where(NORMAL < 0, factors[..., :1], factors[..., 1:]) * shapes


def _shape(errors: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """The quantiles of errors, in half-widths. Cases count by their width, so that the means add up."""
    usable = ~np.isnan(errors) & (widths > 0)
    if not usable.any():
        return USUAL_SHAPE
    found = np.quantile(
        errors[usable] / widths[usable], LEVELS, weights=widths[usable], method="inverted_cdf"
    )
    beyond = usable.sum() / errors.shape[2] * np.minimum(LEVELS, 1 - LEVELS)
    trust = beyond / (beyond + SHAPE_CASES) * (np.abs(NORMAL) > 1.01)
    shape = trust * found.clip(-LONGEST_TAIL, LONGEST_TAIL) + (1 - trust) * USUAL_SHAPE
    lower = np.minimum.accumulate(shape[:MIDDLE][::-1])[::-1]
    return np.concatenate([lower, np.maximum.accumulate(shape[MIDDLE:])])


def fit_comeback(actual: np.ndarray, resting: np.ndarray, rested: np.ndarray, lookback: int) -> np.ndarray:
    """[months rested, steps, targets, levels]: what stopped wells went on to give, over their last rate."""
    table, made_up = np.zeros((lookback, *actual.shape[2:], len(LEVELS))), (np.arange(50) + 0.5) / 50
    stopped = resting.any(axis=(2, 3))
    actual, resting, rested = actual[stopped], resting[stopped], rested[stopped]
    for months in range(1, lookback):
        chance = FIRST_COMEBACK * COMEBACK_FADE ** (months - 1)
        back = (made_up - 1 + chance) / chance
        assumed = (back > 0) * np.exp(COMEBACK_SPREAD * np.interp(back, LEVELS, NORMAL))
        for step, target in np.ndindex(*actual.shape[1:]):
            gave, last = actual[:, step, target], resting[:, step, target]
            cases = (np.abs(rested - months) <= months // 3) & (last > 0) & ~np.isnan(gave)
            ratios = np.append(gave[cases] / last[cases], assumed * (1 - 0.01) ** step)
            sizes = last[cases] / last[cases].mean() if cases.any() else []
            weights = np.append(np.sqrt(sizes), np.full(len(assumed), COMEBACK_CASES / len(assumed)))
            table[months, step, target] = np.quantile(
                ratios.clip(max=3), LEVELS, weights=weights, method="inverted_cdf"
            )
    return table


def fit_dependence(wells: np.ndarray, actual: np.ndarray, cut: list[int] | None) -> Dependence:
    """The least under which the bands of totals and of water cut held. `wells` are futures."""
    scored = ~np.isnan(actual) & (wells[..., 0] > 0)
    wells, actual = wells * scored[..., None], np.where(scored, actual, np.nan)
    truth, usual, steps = data.field_totals(actual), Dependence(), actual.shape[2]
    trust = len(actual) / (len(actual) + DEPENDENCE_CASES * np.sqrt(steps))

    def least(truth: np.ndarray, future: Callable[[float], np.ndarray], share: float) -> float:
        seen = ~np.isnan(truth)
        for choice in CORRELATIONS.tolist():
            found = future(choice)[seen]
            if np.sum((found[:, LOW] <= truth[seen]) & (truth[seen] <= found[:, HIGH])) >= share * seen.sum():
                break
        return choice

    together = least(truth, lambda choice: futures.field_total(wells, choice), TOTALS_HELD)
    together = trust * together + (1 - trust) * usual.wells
    field = futures.field_total(wells, together)
    months = least(
        truth.cumsum(axis=1),
        lambda choice: futures.cumulative(field, futures.carried_shares(choice, steps)),
        TOTALS_HELD,
    )
    phases = usual.phases
    if cut:
        oil, water = (wells[..., place, :] for place in cut)
        cuts = data.water_cut(*(actual[..., place] for place in cut))
        phases = least(cuts, lambda choice: futures.water_cut(oil, water, choice), QUANTILES.share)
    return Dependence(float(together), float(trust * months + (1 - trust) * usual.months), phases)
