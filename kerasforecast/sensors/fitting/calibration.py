"""Fitting the last few numbers of a trained model to validation data."""

import numpy as np
import pandas as pd

from kerasforecast.forecasting.calibration import band_factors
from kerasforecast.layers.recipe.forecast_band import ForecastBand

BLOCKS = 10
PRIOR_SHARE, PRIOR_SPREAD = 0.3, 0.3
FEWEST_A_STEP = 50  # with fewer readings than this for a step, the steps are calibrated together


def network_reach(corrections: np.ndarray) -> np.ndarray:
    """By target: the largest correction, in typical errors, that validation data has vouched for.

    In a state that it has not met, a network can give many times as much, and undo all that it had gained.
    """
    sizes = pd.DataFrame(np.abs(corrections).reshape(-1, corrections.shape[-1]))
    return np.fmax(1, sizes.quantile(0.999).to_numpy())


def network_share(base_errors: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """By target: how much of the network's correction to take, from 0 to 1.

    It is the share with the least squared error, drawn towards a low prior as far as it differs between
    stretches of time. These data also chose the epoch, so they flatter the network.
    """
    correction = base_errors - errors
    gain, size = (
        np.array([np.nansum(block, (0, 1)) for block in np.array_split(product, BLOCKS)])
        for product in (correction * base_errors, correction**2)
    )
    total = np.maximum(size.sum(0), 1e-30)
    share = gain.sum(0) / total
    doubt = (np.linalg.norm(gain - share * size, axis=0) / total / PRIOR_SPREAD) ** 2
    return np.clip((share + doubt * PRIOR_SHARE) / (1 + doubt), 0, 1)


def calibrate_band(band: ForecastBand, errors: np.ndarray) -> None:
    """`errors` is `[origins, steps, targets, 4]`. The median is moved, then each side stretched."""
    shift, below, above = np.zeros(band.unit.shape), np.ones(band.unit.shape), np.ones(band.unit.shape)
    errors = errors / band.unit.numpy()[..., None]
    for step, target in np.ndindex(*shift.shape):
        sample = errors[:, step, target]
        if np.isfinite(sample[:, 0]).sum() < FEWEST_A_STEP:
            sample = errors[:, :, target].reshape(-1, 4)
        _, low, median, high = -sample[
            np.isfinite(sample[:, 0])
        ].T  # forecasts, with the actual value as zero
        if len(median):
            shift[step, target] = moved = -np.median(median)
            below[step, target], above[step, target] = band_factors(
                -moved - median, median - low, high - median
            )
    for weight, values in ((band.shift, shift), (band.below, below), (band.above, above)):
        weight.assign(values)
