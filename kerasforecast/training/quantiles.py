"""The p10-p50-p90 band: its loss, and its calibration on validation data."""

from typing import Any

import numpy as np
from keras import ops

LEVELS = {"p10": 0.1, "p50": 0.5, "p90": 0.9}


def pinball(actual: Any, quantiles: Any) -> Any:
    """The quantile loss of each value: `actual` is [...], and `quantiles` is [..., 3]."""
    levels = ops.convert_to_tensor(list(LEVELS.values()), quantiles.dtype)
    error = ops.expand_dims(actual, -1) - quantiles
    return ops.mean(ops.maximum(levels * error, (levels - 1) * error), axis=-1)


def band_factors(
    actual: np.ndarray, p10: np.ndarray, p50: np.ndarray, p90: np.ndarray
) -> tuple[float, float]:
    """What to multiply the band's lower and upper half by, so that a tenth of `actual` lies beyond each.

    This is split conformal prediction, a side at a time. The factors are never negative, so the
    quantiles cannot cross. Blank values, and halves of no width, say nothing and are left out.
    """

    def factor(excess: np.ndarray, width: np.ndarray) -> float:
        usable = ~np.isnan(excess) & (width > 0)
        if not usable.any():
            return 1.0
        level = min(1.0, LEVELS["p90"] * (1 + 1 / usable.sum()))
        return max(0.0, float(np.quantile(excess[usable] / width[usable], level)))

    return factor(p50 - actual, p50 - p10), factor(actual - p50, p90 - p50)
