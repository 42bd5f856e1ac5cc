"""The one picture of the future from which every mean, percentile, total and chance is read.

A *future* is a last axis that holds a volume's mean, and then its quantiles at `LEVELS`, between which they
run straight. The saved model and the long forecast share these functions: `xp` is `keras.ops` or NumPy.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.quantiles import QUANTILES

LEVELS = np.array([0.001, 0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.95, 0.975, 0.99, 0.999])
EDGES = np.concatenate(
    [[0], (LEVELS[1:] + LEVELS[:-1]) / 2, [1]]
)  # each level stands for what lies between two
WEIGHTS = np.diff(EDGES).astype("float32")
LOW, MIDDLE, HIGH = (1 + LEVELS.tolist().index(level) for level in QUANTILES.levels)  # places in a future
PLACES = dict(zip(QUANTILES.outputs, (0, LOW, MIDDLE, HIGH), strict=True))
NORMAL = (ndtri(LEVELS) / ndtri(QUANTILES.levels[-1])).astype("float32")  # -1 and 1 at the band's ends
PERCENTILES = "percentiles"  # the saved model's output of every level
WELLS, FIELD, CUMULATIVE, WATER_CUT = "", "field_", "cumulative_", "water_cut_"  # the prefixes of outputs


@dataclass(frozen=True)
class Dependence:
    """How far errors move together, from 0 to 1. A run stores this as JSON."""

    wells: float = 0.4  # of two wells in one month
    months: float = 0.6  # of two months
    phases: float = (
        1.0  # the share of the widest case, much water with little oil, that water cut's band spans
    )


def future_of(quantiles: Any, mean: Any = None, xp: Any = np) -> Any:
    """The band is widened to hold the mean, where a small chance of a far outcome pulls that out."""
    mean = xp.sum(quantiles * WEIGHTS, -1, keepdims=True) if mean is None else mean[..., None]
    low, high = xp.minimum(quantiles[..., :LOW], mean), xp.maximum(quantiles[..., HIGH - 1 :], mean)
    return xp.concatenate([mean, low, quantiles[..., LOW : HIGH - 1], high], -1)


def field_total(wells: Any, together: Any, xp: Any = np) -> Any:
    """From [batch, wells, steps, targets, future] to the same without wells.

    Quantiles add only if all wells err alike. Their sum is drawn in towards the mean by as much as a
    correlation of `together` narrows a sum.
    """
    widths = wells[..., HIGH : HIGH + 1] - wells[..., LOW : LOW + 1]
    shares = widths / xp.maximum(xp.sum(widths, 1, keepdims=True), 1e-30)
    narrowing = xp.sqrt(together + (1 - together) * xp.sum(shares * shares, 1))
    summed = xp.sum(wells, 1)
    return summed[..., :1] + narrowing * (summed - summed[..., :1])


def carried_shares(together: float, steps: int) -> np.ndarray:
    """[steps, 1, 1]: the share of a month's spread that a cumulative gains, if months go `together`."""
    count = np.arange(steps + 1)
    return np.diff(np.sqrt(together * count**2 + (1 - together) * count)).astype("float32")[:, None, None]


def cumulative(monthly: Any, shares: np.ndarray, xp: Any = np) -> Any:
    """Along the steps of [..., steps, targets, future]."""
    return xp.cumsum(monthly[..., :1] + (monthly - monthly[..., :1]) * shares, len(monthly.shape) - 3)


def water_cut(oil: Any, water: Any, spanned: float, xp: Any = np) -> Any:
    """Its "mean" is the water cut of the mean volumes."""

    def cut(oils: Any, waters: Any) -> Any:
        return waters / xp.maximum(oils + waters, 1e-30)

    mean, oils, waters = cut(oil[..., 0], water[..., 0]), xp.flip(oil[..., 1:], -1), water[..., 1:]
    widest = xp.where(oils + waters > 0, cut(oils, waters), mean[..., None])
    middle = widest[..., MIDDLE - 1 : MIDDLE]
    below = xp.minimum(widest[..., :MIDDLE], middle)
    widest = xp.concatenate([below, xp.maximum(widest[..., MIDDLE:], middle)], -1)
    return future_of(xp.clip(middle + spanned * (widest - middle), 0, 1), mean, xp)


def picture(
    wells: Any, together: Any, shares: np.ndarray, phases: float, cut: list[int] | None, xp: Any = np
) -> Any:
    """All the futures, by prefix. `cut` gives the places of oil and water among the targets."""
    field = field_total(wells, together, xp)
    futures = {WELLS: wells, FIELD: field, CUMULATIVE: cumulative(field, shares, xp)}
    if cut:
        futures[WATER_CUT] = water_cut(wells[..., cut[0], :], wells[..., cut[1], :], phases, xp)
    return futures


def outputs(futures: Arrays) -> Arrays:
    """The mean and the usual percentiles, under the names of the saved model's outputs."""
    return {
        prefix + name: each[..., place] for prefix, each in futures.items() for name, place in PLACES.items()
    }


def from_band(mean: np.ndarray, low: np.ndarray, middle: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A future with a normal distribution's shape on each side, for a model that gives only a band."""
    quantiles = middle[..., None] + NORMAL * np.where(
        NORMAL < 0, (middle - low)[..., None], (high - middle)[..., None]
    )
    future = np.concatenate([mean[..., None], quantiles.clip(0)], -1)
    future[..., LOW], future[..., HIGH] = low, high
    return future


def quantile(future: np.ndarray, level: float) -> np.ndarray:
    after, part = divmod(float(np.interp(level, LEVELS, np.arange(len(LEVELS)))), 1)
    value = future[..., 1 + int(after)]
    return value + part * (future[..., 2 + int(after)] - value) if part else value


def chance_above(future: np.ndarray, limit: Any) -> np.ndarray:
    """`limit` is a number, or an array that ends in an axis of one."""
    quantiles = future[..., 1:]
    start, rise = quantiles[..., :-1], np.diff(quantiles)
    passed = np.where(rise > 0, (limit - start).clip(0, rise) / np.where(rise > 0, rise, 1), start <= limit)
    ends = LEVELS[0] * (quantiles[..., [0, -1]] <= limit).sum(axis=-1)
    return (1 - ends - passed @ np.diff(LEVELS)).round(6).clip(0, 1).astype("float32")


def stopped_below(wells: np.ndarray, limit: np.ndarray) -> np.ndarray:
    """[..., steps, targets, future], less the outcomes whose first target is not above `limit` [steps]."""
    stopped = 1 - chance_above(wells[..., :1, :], limit[:, None, None])[..., None]
    quantiles = wells[..., 1:]
    kept = ((EDGES[1:].astype("float32") - stopped) / WEIGHTS).clip(0, 1)
    mean = wells[..., 0] * ((quantiles * kept) @ WEIGHTS) / np.maximum(quantiles @ WEIGHTS, 1e-30)
    return future_of(quantiles * (wells[..., :1, 1:] > limit[:, None, None]), mean)
