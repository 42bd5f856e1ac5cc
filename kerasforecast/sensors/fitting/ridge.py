"""Ridge regression with blanks in the targets, and its penalties chosen by cross-validation over time."""

import math
from typing import NamedTuple

import numpy as np

# Per training row. The last is so strong that the fit is zero, which is the last value's forecast.
PENALTIES = np.array([1e-5, 1e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1, 0.3, 1.0, 3.0, 10.0, 1e6])
DAMPINGS = (1.0, 0.2)  # of the other sensors' columns, which multiplies their penalty by 1 or 25
FOLDS, FOLD_STEPS = 3, 4
AS_GOOD = 0.05  # a penalty whose error is this much higher than the best one's gets 1/e of its weight
OUTLYING = 2.0  # times the median error

Problem = tuple[np.ndarray, np.ndarray]  # x, [rows, features], and y, [rows, steps]


class Choice(NamedTuple):
    damping: np.ndarray  # a factor for each feature
    blend: np.ndarray  # the share of each penalty's fit
    robust: bool  # whether outlying rows count for less


def ridge(x: np.ndarray, y: np.ndarray, penalties: np.ndarray) -> np.ndarray:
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
    train: Problem, check: Problem, others: np.ndarray, weakest: float
) -> tuple[np.ndarray, Choice]:
    """Coefficients fitted to `train`, and how. `others` marks the features that may be damped."""

    def error(fit: np.ndarray) -> float:
        return np.nansum((check[0] @ fit - check[1]) ** 2)

    factors = DAMPINGS if others.any() else [1.0]
    dampings = [np.where(others, factor, 1).astype("float32") for factor in factors]
    scores = np.array([_held_out_errors(train, check, damping) for damping in dampings])
    scores[:, weakest > PENALTIES] = np.inf
    best = int(scores.min(1).argmin())
    blend = np.exp((scores.min() - scores[best]) / AS_GOOD)
    choice = Choice(dampings[best], blend / blend.sum(), robust=False)
    plain = _blended(*train, choice)
    robust = _reweighted(*train, plain, choice)
    return (robust, choice._replace(robust=True)) if error(robust) < error(plain) else (plain, choice)


def chosen_ridge(x: np.ndarray, y: np.ndarray, choice: Choice) -> np.ndarray:
    plain = _blended(x, y, choice)
    return _reweighted(x, y, plain, choice) if choice.robust else plain


def _held_out_errors(train: Problem, check: Problem, damping: np.ndarray) -> np.ndarray:
    """By penalty: the mean log of the squared error, half on `check` and half on stretches of `train`.

    One odd stretch, such as a sensor's fault during validation, then cannot settle the choice alone.
    """
    x, y = (np.vstack(parts) for parts in zip(train, check, strict=True))
    x, y = x * damping, y[:, :: -math.ceil(y.shape[1] / FOLD_STEPS)]
    fold = np.minimum(np.arange(len(x)) * FOLDS // len(train[0]), FOLDS)
    errors = []
    for held in (fold == number for number in range(FOLDS + 1)):
        fits = ridge(x[~held], y[~held], PENALTIES).astype(x.dtype)
        errors.append(np.nansum((x[held] @ fits - y[held]) ** 2, (1, 2)))
    # Where the target stood still, a fit of zero has no error, whose log would outweigh all the others.
    floor = max(0.1 * np.min(errors, 1).mean(), 1e-20)
    return np.average(np.log(np.maximum(errors, floor)), 0, [1] * FOLDS + [FOLDS])


def _blended(x: np.ndarray, y: np.ndarray, choice: Choice) -> np.ndarray:
    fit = np.tensordot(choice.blend, ridge(x * choice.damping, y, PENALTIES), 1)
    return fit.astype(x.dtype) * choice.damping[:, None]


def _reweighted(x: np.ndarray, y: np.ndarray, fit: np.ndarray, choice: Choice) -> np.ndarray:
    """One step towards Huber's loss, so that a few trips and spikes do not set the coefficients."""
    squares = (x @ fit - y) ** 2
    errors = np.sqrt(np.nansum(squares, 1) / np.maximum(np.isfinite(squares).sum(1), 1))
    if not errors.any():
        return fit
    limit = OUTLYING * np.median(errors[errors > 0])
    weights = limit / np.maximum(errors, limit)
    root = np.sqrt(weights / weights.mean(), dtype=x.dtype)[:, None]
    return _blended(x * root, y * root, choice)
