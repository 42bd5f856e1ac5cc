"""The band of each prediction, from the errors at nodes whose labels the model had not seen."""

import numpy as np

from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.influence.fitting.linear import fit_ridge
from kerasforecast.layers.recipe.node_band import NodeBand


def fit_band(x: np.ndarray, errors: np.ndarray) -> NodeBand:
    """A ridge regression says where errors are large, and split conformal prediction sets each side."""
    if not errors.any():
        return NodeBand([0.0] * x.shape[1], (0.0, 0.0), 0.0, 0.0)
    sizes = np.log(np.abs(errors) + 0.2 * np.abs(errors).mean())
    ridge = fit_ridge(x, sizes, np.ones(len(errors)))
    low, high = np.quantile(x @ ridge.coefficients, (0.02, 0.98)).tolist()
    scaled = errors / np.exp(np.clip(ridge.left_out - ridge.intercept, low, high))
    below, above = (
        max(0.0, float(np.quantile(side, QUANTILES.levels[-1], method="weibull")))
        for side in (-scaled, scaled)
    )
    return NodeBand(ridge.coefficients.tolist(), (low, high), below, above)
