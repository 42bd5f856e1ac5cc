"""The linear path: weighted ridge regression, with its penalty chosen by leave-one-out error."""

from dataclasses import dataclass

import numpy as np

_PENALTIES = np.logspace(-2, 5, 22)
_USUAL_SHARE, _SHARE_DOUBT = 0.2, 0.15


@dataclass(frozen=True)
class Ridge:
    coefficients: np.ndarray
    intercept: float
    left_out: np.ndarray  # each row's prediction by a fit to all the other rows


def fit_ridge(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Ridge:
    """Rows of weight zero take no part in the fit. scikit-learn's would divide by their weights."""
    if np.count_nonzero(weights) < 2:
        return Ridge(np.zeros(x.shape[1]), 0.0, np.zeros(len(y)))
    weights = weights / weights[weights > 0].mean()
    x_mean, y_mean = np.average(x, 0, weights), np.average(y, weights=weights)
    x, y = x - x_mean, y - y_mean
    spectrum, axes = np.linalg.eigh(x.T @ (weights[:, None] * x))
    rotated = x @ axes
    shrink = 1 / (spectrum[:, None] + _PENALTIES)
    solutions = shrink * (rotated.T @ (weights * y))[:, None]
    leverage = weights[:, None] * (rotated**2 @ shrink + 1 / weights.sum())
    errors = (y[:, None] - rotated @ solutions) / np.maximum(1 - leverage, 1e-9)
    best = np.argmin(weights @ errors**2)
    coefficients = axes @ solutions[:, best]
    return Ridge(coefficients, float(y_mean - x_mean @ coefficients), y_mean + y - errors[:, best])


def trust_beside_stack(corrections: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> float:
    """The share, from 0 to 1, of the network's corrections to add to a stack with these residuals.

    A little of so different a model nearly always helps, by less than a few validation nodes can show. So
    this is the mean of a normal prior round a usual share, updated by those nodes.
    """
    size = weights @ corrections**2
    if not size:
        return 0.0
    slope = weights @ (corrections * residuals) / size
    errors = residuals - np.clip(slope, 0, 1) * corrections
    variance = np.sum((weights * corrections * errors) ** 2) / size**2
    evidence = _SHARE_DOUBT**2 / (_SHARE_DOUBT**2 + variance)
    return float(np.clip(_USUAL_SHARE + evidence * (slope - _USUAL_SHARE), 0, 1))


def trust_in(corrections: np.ndarray, residuals: np.ndarray, weights: np.ndarray) -> float:
    """The share, from 0 to 1, of some corrections that best explains the residuals.

    A few validation nodes can agree by chance, so a share within two standard errors of 0 counts as 0.
    """
    size = weights @ corrections**2
    slope = weights @ (corrections * residuals) / size if size else 0.0
    if slope <= 0:
        return 0.0
    leverage = weights * corrections**2 / size
    errors = (residuals - slope * corrections) / np.maximum(1 - leverage, 1e-9)
    variance = np.sum((weights * corrections * errors) ** 2) / size**2
    return float(min(slope, 1) * max(0, 1 - 4 * variance / slope**2))
