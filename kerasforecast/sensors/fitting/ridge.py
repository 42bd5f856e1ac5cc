"""Ridge regression with a penalty for each group of features, chosen on held-out stretches of time."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from kerasforecast.sensors.inputs.split import FOLDS

# Per row, on standardised features. The last is so strong that it switches a group off.
PENALTIES = np.array([1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 1e4])
AS_GOOD = 0.02  # penalties whose error is this much higher than the best ones' get 1/e of their weight
DOUBT = 0.04  # how much of the squared error a doubted group must take away
ROUNDS, MOST_CARRIED = 3, 0.95
BLENDED, SCORED_OUTPUTS = 6, 4
OUTLYING = 2.0  # times the median error
# Each block of time keeps some of the next one's weight. Less than all is taken only if the last two blocks,
# each forecast from those before it, have CHANGED times the squared error otherwise.
BLOCKS, KEPT, CHANGED = 16, (1.0, 0.75, 0.5), 1.25
FEWEST_A_BLOCK = 40


@dataclass(frozen=True)
class Rows:
    """What is known of each row of a regression, beside its values."""

    folds: np.ndarray
    places: np.ndarray  # rising with time

    def __getitem__(self, chosen: np.ndarray) -> Rows:
        return Rows(self.folds[chosen], self.places[chosen])


def ridge(
    x: np.ndarray,
    y: np.ndarray,
    rows: Rows,
    groups: np.ndarray,
    most: int = 512,
    lasting: bool = False,
    doubted: int | None = None,
) -> np.ndarray:
    """Coefficients, `[FOLDS + 1, features + 1, outputs]`: without each fold, then with all.

    The constant is last. Each output is fitted where it is not NaN, from the `most` features that correlate
    best with it. All rows set the features' scales, so one that hardly varies at the samples stays small.
    With `lasting`, a row's error may carry over to the next, as a drift does. That part is not fitted.
    The `doubted` group is kept only if it clearly pays.
    """
    coefficients = np.zeros((FOLDS + 1, x.shape[1] + 1, y.shape[1]), "float32")
    spread = x.std(0, dtype="float64")
    alike: dict[bytes, list[int]] = {}
    for output, blanks in enumerate(np.isnan(y).T):
        alike.setdefault(blanks.tobytes(), []).append(output)
    for outputs in alike.values():
        if not (seen := ~np.isnan(y[:, outputs[0]])).any():
            continue
        given, wanted = x[seen], y[seen][:, outputs].astype("float64")
        centre, used = given.mean(0, dtype="float64"), np.flatnonzero(spread > 1e-5)
        if len(used) > most:
            strength = np.linalg.norm(given.T @ (wanted - wanted.mean(0)).astype(x.dtype), axis=1)
            used = np.sort(used[np.argsort(-strength[used] / spread[used])[:most]])
        z = np.ones((len(given), len(used) + 1))
        z[:, :-1] = (given[:, used] - centre[used]) / spread[used]
        present, numbered = np.unique(groups[used], return_inverse=True)
        fits = _fitted(z, wanted, rows[seen], numbered, DOUBT * (present == doubted), lasting)
        found = np.zeros((FOLDS + 1, x.shape[1] + 1, len(outputs)))
        found[:, used] = fits[:, :-1] / spread[used, None]
        found[:, -1] = fits[:, -1] - centre @ found[:, :-1]
        coefficients[..., outputs] = found
    return coefficients


def _fitted(
    z: np.ndarray, y: np.ndarray, rows: Rows, groups: np.ndarray, costs: np.ndarray, lasting: bool
) -> np.ndarray:
    """By Cochrane and Orcutt's rounds, if errors are `lasting`."""
    carried = 0.0
    for _ in range(ROUNDS if lasting else 1):
        fresh_z, fresh_y = (x - carried * np.vstack([x[:1], x[:-1]]) if carried else x for x in (z, y))
        root = np.sqrt(_weights(fresh_z, fresh_y, rows.places))[:, None]
        fits = _tuned(fresh_z * root, fresh_y * root, rows.folds, groups, costs)
        if lasting:
            errors = y - np.choose(rows.folds[:, None], z @ fits[:FOLDS])
            carried = np.clip(np.sum(errors[1:] * errors[:-1]) / (np.sum(errors**2) + 1e-30), 0, MOST_CARRIED)
    return fits


def _weights(z: np.ndarray, y: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Old rows count for less if the plant has changed since, and so do outlying ones, such as trips."""
    block = np.searchsorted(np.quantile(places, np.arange(1, BLOCKS) / BLOCKS), places)
    parts = [(z[block == index], y[block == index]) for index in range(BLOCKS)]
    grams, moments = np.array([a.T @ a for a, _ in parts]), np.array([a.T @ b for a, b in parts])

    def fitted(weights: np.ndarray, penalty: float = 1e-3) -> np.ndarray:
        gram = np.tensordot(weights, grams, 1)
        return _solved(
            gram, np.tensordot(weights, moments, 1), np.full(len(gram), penalty * gram[-1, -1] + 1e-9)
        )

    def error(weights: np.ndarray, index: int) -> float:
        (given, wanted), before = parts[index], weights * (np.arange(BLOCKS) < index)
        return min(np.sum((given @ fitted(before, penalty) - wanted) ** 2) for penalty in (1e-3, 0.1)) + 1e-30

    choices = np.array(KEPT)[:, None] ** np.arange(BLOCKS)[::-1]
    latest = np.array([[error(each, index) for index in (BLOCKS - 2, BLOCKS - 1)] for each in choices])
    gains = latest[0] / latest
    is_clear = (gains.min(1) > 0.95) & (gains.prod(1) > CHANGED**2)
    weights = choices[np.argmax(gains.prod(1) * is_clear) if len(z) >= BLOCKS * FEWEST_A_BLOCK else 0]
    errors = np.linalg.norm(z @ fitted(weights) - y, axis=1)
    usual = np.quantile(errors, 0.5, weights=weights[block], method="inverted_cdf")
    limit = max(OUTLYING * usual, 0.5 * np.sqrt(np.average(errors**2, weights=weights[block])), 1e-30)
    return weights[block] / weights.mean() * limit / np.maximum(errors, limit)


def _tuned(
    z: np.ndarray, y: np.ndarray, folds: np.ndarray, groups: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """One penalty for all is found first, and then each group's in turn. The best few are blended."""
    parts = [(z[folds == fold], y[folds == fold]) for fold in range(FOLDS)]
    grams, moments = np.array([a.T @ a for a, _ in parts]), np.array([a.T @ b for a, b in parts])
    squares = np.array([(b**2).sum(0) for _, b in parts])
    others = [
        *zip(grams.sum(0) - grams, moments.sum(0) - moments, strict=True),
        (grams.sum(0), moments.sum(0)),
    ]
    scored = slice(-1, None, -math.ceil(y.shape[1] / SCORED_OUTPUTS))
    errors: dict[tuple[int, ...], list[float]] = {}

    def diagonal(choice: tuple[int, ...]) -> np.ndarray:
        return np.append(PENALTIES[list(choice)][groups], 1e-9) * len(z)

    def scores(choices: list[tuple[int, ...]]) -> np.ndarray:
        """The mean log of the folds' errors, so that one odd stretch cannot settle the choice alone."""
        for choice in set(choices) - set(errors):
            fits = [_solved(gram, moment[:, scored], diagonal(choice)) for gram, moment in others[:FOLDS]]
            errors[choice] = [
                square[scored].sum() + np.sum(fit * (gram @ fit - 2 * moment[:, scored]))
                for fit, gram, moment, square in zip(fits, grams, moments, squares, strict=True)
            ]
        # Where the target stood still, a fit of zero has no error, whose log would outweigh all the others.
        floor = max(0.1 * np.min(list(errors.values()), 0).mean(), 1e-20)
        used = np.array(choices, int) < strongest
        return np.log(np.maximum([errors[choice] for choice in choices], floor)).mean(1) + used @ costs

    count, strongest = len(costs), len(PENALTIES) - 1
    choices = [(index,) * count for index in range(strongest, -1, -1)]
    for group in range(count - 1, -1, -1) if count > 1 else ():
        best = choices[scores(choices).argmin()]
        near = {min(max(best[group] + move, 0), strongest) for move in (-2, -1, 1, 2, strongest)}
        choices += [
            each for each in ((*best[:group], i, *best[group + 1 :]) for i in near) if each not in choices
        ]
    found = scores(choices)
    kept = np.argsort(found, kind="stable")[:BLENDED]
    shares = np.exp((found.min() - found[kept]) / AS_GOOD)
    fits = [[_solved(gram, moment, diagonal(choices[index])) for gram, moment in others] for index in kept]
    return np.tensordot(shares / shares.sum(), fits, 1)


def _solved(gram: np.ndarray, moments: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
    factor = cho_factor((gram + np.diag(diagonal)).T, overwrite_a=True, check_finite=False)
    return cho_solve(factor, moments, check_finite=False)
