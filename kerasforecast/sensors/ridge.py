"""Ridge regression with blanks in the targets, and its penalty chosen on validation data."""

from collections.abc import Sequence

import numpy as np

# Per training row. The last is so strong that the fit is zero, which is the last value's forecast.
PENALTIES = (1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0, 10.0, 1e6)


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
) -> tuple[np.ndarray, float]:
    """The coefficients that forecast `check_y` best, and their penalty."""
    penalties = [penalty for penalty in PENALTIES[::-1] if penalty >= weakest]  # a tie goes to the stronger
    candidates = ridge(x, y, penalties)
    best = np.argmin([np.nansum((check_x @ fit.astype(check_x.dtype) - check_y) ** 2) for fit in candidates])
    return candidates[best], penalties[best]
