"""A forecast's whole distribution, as a table of quantiles along its last axis.

Between two levels, the logit of the level is linear in the value.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit

_LOWER = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4)
LEVELS = (*_LOWER, 0.5, *(round(1 - level, 3) for level in reversed(_LOWER)))


def weights_of(level: float, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """What to multiply a table by, to get the quantile at `level`."""
    return np.array([np.interp(logit(level), logit(levels), knot) for knot in np.eye(len(levels))])


def chance_above(table: np.ndarray, limit: float, levels: Sequence[float] = LEVELS) -> np.ndarray:
    """It stays within the outermost levels: the table says nothing of what is rarer."""
    start, end = table[..., :-1], table[..., 1:]
    within = (start < limit) & (limit < end)
    passed = np.divide(limit - start, end - start, out=(end <= limit).astype(float), where=within)
    return expit(-logit(levels[0]) - passed @ np.diff(logit(levels)))


def table_from_band(low: np.ndarray, median: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For a model that gives only p10, p50 and p90: logistic tails on each side."""
    shape = logit(LEVELS) / logit(0.9)
    return median[..., None] + shape * np.where(
        shape < 0, (median - low)[..., None], (high - median)[..., None]
    )
