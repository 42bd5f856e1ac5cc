"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), each on a random draw of the rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.tree import ExtraTreeRegressor

from kerasforecast.layers.recipe.forest import Forest

TREES = 50
_DEPTH = 24
_MOST_DRAWN = 20_000
_MOST_LEAVES = 2_000
# Trees see features rounded to this, and cut between its multiples, so that rounding errors decide nothing.
_GRID = 2.0**-10


def fit_trees(
    x: np.ndarray, y: np.ndarray, rows: np.ndarray, rng: np.random.Generator
) -> tuple[list[Any], np.ndarray]:
    """Trees on draws from `rows`, and for each row the mean of the trees that did not draw it."""
    steps = np.ascontiguousarray(np.round(x / _GRID), np.float32)
    trees, total, count = [], np.zeros(len(y)), np.zeros(len(y))
    for _ in range(TREES):
        drawn, times = np.unique(rng.choice(rows, min(len(rows), _MOST_DRAWN)), return_counts=True)
        tree = ExtraTreeRegressor(
            max_depth=_DEPTH,
            min_samples_leaf=-(-len(drawn) // _MOST_LEAVES),
            max_features=0.4,
            random_state=rng.integers(2**31),
        ).fit(steps[drawn], y[drawn], times)
        unseen = np.bincount(drawn, minlength=len(y)) == 0
        total += tree.predict(steps, check_input=False) * unseen
        count += unseen
        trees.append(tree.tree_)
    return trees, total / np.maximum(count, 1)


def as_layer(trees: Sequence[Any], shares: np.ndarray, features: int) -> Forest:
    """The sum of scikit-learn's trees, each times its share."""
    size = max(tree.node_count for tree in trees)
    table = np.zeros((len(trees), size, 4), np.float32)
    for rows, tree, share in zip(table, trees, shares, strict=True):
        own, cuts = np.arange(tree.node_count), (np.floor(tree.threshold) + 0.5) * _GRID
        forks = tree.feature, cuts, tree.children_left, tree.children_right
        leaves = 0 * own, share * tree.value[:, 0, 0], own, own
        rows[own] = np.where(tree.children_left < 0, leaves, forks).T
    layer = Forest(len(trees), size, max(1, *(tree.max_depth for tree in trees)))
    layer.build((None, features))
    layer.set_weights([table])
    return layer
