"""The stack: a ridge regression, a kernel regression and trees, weighed by their errors on unseen rows."""

from dataclasses import dataclass

import keras
import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from sklearn.metrics.pairwise import euclidean_distances

from kerasforecast.influence.assembly.heads import Stack
from kerasforecast.influence.fitting.forest import TREES, as_layer, fit_trees
from kerasforecast.influence.fitting.linear import Ridge, fit_ridge
from kerasforecast.layers.preprocessing.feature_scale import FeatureScale
from kerasforecast.layers.recipe.kernel_sum import BLOCK, KernelSum

_MOST_CENTRES = 1_500
_MOST_CELLS = 15_000_000  # rows x centres
_LOUDER = 3.0  # the kernel's columns beside the straight ones, which puts less of the penalty on them


@dataclass(frozen=True)
class FittedStack:
    layers: Stack
    left_out: np.ndarray  # each row's prediction by the parts that were fitted without it


@dataclass(frozen=True)
class _Kernel:
    stretch: np.ndarray
    centres: np.ndarray
    heights: np.ndarray
    line: Ridge  # the straight part, with the left-out predictions of the whole


def fit_stack(x: np.ndarray, y: np.ndarray, weights: np.ndarray, seed: int, name: str) -> FittedStack:
    """Rows of weight zero take no part in the fit."""
    rng, deviation = np.random.default_rng(seed), x.std(axis=0)
    gain = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 1e-4)
    scale = FeatureScale(x.mean(axis=0).tolist(), gain.tolist(), name=f"{name}_scale")
    x = np.asarray(scale(x), float)
    rows = np.flatnonzero(weights) if weights.any() else np.arange(len(y))

    ridge = fit_ridge(x, y, weights)
    kernel = _fit_kernel(x, y, weights, np.abs(ridge.coefficients), rng.permutation(rows))
    trees, by_trees = fit_trees(x, y, rows, rng)
    further_trees, rest = fit_trees(x, y - ridge.left_out, rows, rng)
    parts = np.column_stack([ridge.left_out, kernel.line.left_out, by_trees, ridge.left_out + rest])
    shares = nnls(parts * np.sqrt(weights)[:, None], y * np.sqrt(weights))[0]
    shares /= max(1.0, shares.sum())

    lines = [(shares[0] + shares[3], ridge), (shares[1], kernel.line)]
    line = keras.layers.Dense(1, trainable=False)
    line.build(x.shape)
    coefficients = sum(share * fit.coefficients[:, None] for share, fit in lines)
    line.set_weights([coefficients, np.array([sum(share * fit.intercept for share, fit in lines)])])
    forest = as_layer(trees + further_trees, np.repeat(shares[2:] / TREES, TREES), x.shape[1])
    return FittedStack(Stack(name, scale, [line, _kernel_layer(kernel, shares[1]), forest]), parts @ shares)


def _fit_kernel(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, relevance: np.ndarray, rows: np.ndarray
) -> _Kernel:
    """Ridge regression on x and on Nyström features of `exp(-distance)`, centred on the first `rows`.

    A feature counts in a distance by its `relevance`, and two rows are typically a distance of 1 apart.
    """
    stretch = np.sqrt(relevance / (2 * relevance.sum() or 1))
    points = x * stretch
    centres = points[rows[: min(_MOST_CENTRES, max(BLOCK, _MOST_CELLS // len(y)))]]
    root = cholesky(np.exp(-euclidean_distances(centres)) + 1e-3 * np.eye(len(centres)), lower=True)
    near = solve_triangular(root, np.exp(-euclidean_distances(centres, points)), lower=True).T
    fit = fit_ridge(np.hstack([points, near]) * _LOUDER, y, weights)
    straight, curved = np.split(fit.coefficients * _LOUDER, [x.shape[1]])
    line = Ridge(straight * stretch, fit.intercept, fit.left_out)
    return _Kernel(stretch, centres, solve_triangular(root.T, curved), line)


def _kernel_layer(kernel: _Kernel, share: float) -> KernelSum:
    spare, features = -len(kernel.centres) % BLOCK, len(kernel.stretch)
    centres = np.pad(kernel.centres, ((0, spare), (0, 0))).reshape(-1, BLOCK, features)
    layer = KernelSum(len(centres))
    layer.build((None, features))
    heights = np.pad(share * kernel.heights, (0, spare)).reshape(-1, BLOCK)
    layer.set_weights([kernel.stretch, centres, heights])
    return layer
