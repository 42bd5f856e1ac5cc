"""Whether a model is still fit for use. One bad spell is no verdict: a fault must show across the period."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy import stats

from kerasforecast.forecasting.quantiles import QUANTILES

BLOCKS = 8
DOUBT = 0.025  # the chance of a false alarm that each test takes
WORSE_BY = 1.05
LEAST_COVERAGE = 0.65


def block_means(values: np.ndarray, horizon: int = 1) -> np.ndarray:
    """The means of a few consecutive stretches, each at least a horizon long. Blanks are left out.

    `values` is `[origins, ...]`, in time order. Neighbours' errors are alike, but the stretches' hardly are.
    """
    values = values.reshape(len(values), -1)
    values = values[~np.isnan(values).all(axis=1)]
    count = min(BLOCKS, len(values) // max(horizon, 3))
    return np.array([np.nanmean(block) for block in np.array_split(values, count)] if count else [])


def clearly_above(samples: np.ndarray, limit: float) -> bool:
    """By a one-sided t test. Fewer than three samples prove nothing."""
    if len(samples) < 3:
        return False
    return bool(samples.mean() - limit > stats.t.isf(DOUBT, len(samples) - 1) * stats.sem(samples))


def clearly_worse(losses: np.ndarray, others: np.ndarray, times: float = WORSE_BY, horizon: int = 1) -> bool:
    """Whether `losses` are over `times` the `others`, in all and by stretch. Their blanks must agree."""
    ours, theirs = block_means(losses, horizon), block_means(others, horizon)
    if not ours.sum() > times * theirs.sum():
        return False
    floor = 0.01 * ours.mean()  # where a target stood still, the last value has no error at all
    return clearly_above(np.log((ours + floor) / (theirs + floor)), 0)


def band_faults(
    actual: np.ndarray, forecasts: Mapping[str, np.ndarray], what: str, horizon: int = 1
) -> Iterator[str]:
    """A sentence, if the band holds far too little. Arrays are `[origins, ...]`, in time order."""
    outside = (actual < forecasts[QUANTILES.low]) | (actual > forecasts[QUANTILES.high])
    missed = block_means(np.where(np.isnan(actual), np.nan, outside), horizon)
    if clearly_above(missed, 1 - QUANTILES.share) and 1 - missed.mean() < LEAST_COVERAGE:
        yield f"The band held only {1 - missed.mean():.0%} of {what}, where it aims at {QUANTILES.share:.0%}."


def fitness_verdict(unfit: list[str]) -> str:
    """A backtest's last sentence."""
    if unfit:
        return f"The model is no longer fit for use. {' '.join(unfit)} Train it anew with `update`."
    return "The model is still fit for use: no baseline is clearly better, and its band holds."
