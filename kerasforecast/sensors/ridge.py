"""Ridge regression with blanks in the targets, and its penalty chosen on validation data."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# Per training row. The last is so strong that the fit is zero, which is the last value's forecast.
PENALTIES = (1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0, 10.0, 1e6)
OUTLYING = 2.0  # times the median error


class Choice(NamedTuple):
    penalty: float
    robust: bool  # whether outlying rows count for less


def ridge(x: np.ndarray, y: np.ndarray, penalties: Sequence[float]) -> np.ndarray:
    """Coefficients, `[penalties, features, outputs]`. Each output is fitted where it is not NaN."""
    x = x.astype("float64")
    seen = ~np.isnan(y)
    gram, moments = x.T @ x, x.T @ np.nan_to_num(y).astype("float64")
    coefficients = np.zeros((len(penalties), *moments.shape))
    for outputs in [np.arange(y.shape[1])] if seen.all() else np.arange(y.shape[1])[:, None]:
        rows = seen[:, outputs[0]]
        if not rows.any():
            continue
        fewer = x[~rows] if rows.mean() > 0.5 else x[rows]
        values, vectors = np.linalg.eigh(gram - fewer.T @ fewer if rows.mean() > 0.5 else fewer.T @ fewer)
        rotated = vectors.T @ moments[:, outputs]
        for index, penalty in enumerate(penalties):
            coefficients[index][:, outputs] = vectors @ (rotated / (values + penalty * rows.sum())[:, None])
    return coefficients


def tuned_ridge(
    x: np.ndarray, y: np.ndarray, check_x: np.ndarray, check_y: np.ndarray, weakest: float
) -> tuple[np.ndarray, Choice]:
    """The coefficients that forecast `check_y` best, and how they were fitted."""

    def error(fit: np.ndarray) -> float:
        return np.nansum((check_x @ fit.astype(check_x.dtype) - check_y) ** 2)

    penalties = [penalty for penalty in PENALTIES[::-1] if penalty >= weakest]  # a tie goes to the stronger
    plain, penalty = min(zip(ridge(x, y, penalties), penalties, strict=True), key=lambda pair: error(pair[0]))
    robust = _reweighted(x, y, plain, penalty)
    return (
        (robust, Choice(penalty, True)) if error(robust) < error(plain) else (plain, Choice(penalty, False))
    )


def chosen_ridge(x: np.ndarray, y: np.ndarray, choice: Choice) -> np.ndarray:
    (plain,) = ridge(x, y, [choice.penalty])
    return _reweighted(x, y, plain, choice.penalty) if choice.robust else plain


def _reweighted(x: np.ndarray, y: np.ndarray, fit: np.ndarray, penalty: float) -> np.ndarray:
    """One step towards Huber's loss, so that a few trips and spikes do not set the coefficients."""
    squares = (x @ fit.astype(x.dtype) - y) ** 2
    errors = np.sqrt(np.nansum(squares, 1) / np.maximum(np.isfinite(squares).sum(1), 1))
    if not errors.any():
        return fit
    limit = OUTLYING * np.median(errors[errors > 0])
    weights = limit / np.maximum(errors, limit)
    root = np.sqrt(weights / weights.mean(), dtype=x.dtype)[:, None]
    return ridge(x * root, y * root, [penalty])[0]
