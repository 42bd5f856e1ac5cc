"""Stretching a band until it holds on data that the model was not trained on."""

import numpy as np

from kerasforecast.forecasting.quantiles import QUANTILES


def band_factors(errors: np.ndarray, below: np.ndarray, above: np.ndarray) -> tuple[float, float]:
    """What to multiply the band's two halves by, so that the right share of values lies beyond each.

    `errors` are the actual values less the median. This is split conformal prediction, a side at a time. The
    factors are never negative, so the quantiles cannot cross. Blanks, and halves of no width, are left out.
    """

    def factor(excess: np.ndarray, width: np.ndarray, level: float) -> float:
        usable = ~np.isnan(excess) & (width > 0)
        if not usable.any():
            return 1.0
        level = min(1.0, level * (1 + 1 / usable.sum()))
        return max(0.0, float(np.quantile(excess[usable] / width[usable], level)))

    return factor(-errors, below, 1 - QUANTILES.levels[0]), factor(errors, above, QUANTILES.levels[-1])
