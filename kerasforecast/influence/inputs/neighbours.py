"""What the known labels round a node say of it. Its own label takes no part, not even by a detour."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.special import ndtri

from kerasforecast.influence.inputs.attributes import weight_matrix
from kerasforecast.io.graphs.graph import Graph

_SIDES = ("targets", "sources")
_MEANS = ("{}", "{}_by_rarity", "{}_by_weight", "second_{}", "shared_{}", "alike_in_{}", "most_alike_in_{}")
NEIGHBOUR_COLUMNS = (*(mean.format(side) for side in _SIDES for mean in _MEANS), "labelled_share")
_KNOTS = 33
_SHARPNESS = 8
_STEPS_AN_EDGE = 100  # two-step walks avoid the largest hubs, until there are no more than so many
_STEPS_AT_LEAST = 50_000_000
_STEPS_AT_ONCE = 2_000_000


def fit_scores(labels: np.ndarray) -> list[list[float]]:
    """Some labels and their normal scores, between which to interpolate. So no outlier rules a mean."""
    ordered = np.sort(labels)
    knots = np.unique(np.quantile(ordered, np.linspace(0, 1, _KNOTS), method="nearest"))
    ranks = (ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / 2
    scores = ndtri(ranks / len(ordered))
    return [knots.tolist(), (scores - np.interp(ordered, knots, scores).mean()).tolist()]


def neighbour_labels(
    graph: Graph, labels: np.ndarray, scores: list[list[float]], weighted: bool
) -> np.ndarray:
    """[nodes, NEIGHBOUR_COLUMNS], from `labels` that are NaN where unknown. A mean over no label is 0."""
    known = ~np.isnan(labels)
    if not known.any():
        return np.zeros((len(graph), len(NEIGHBOUR_COLUMNS)), np.float32)
    values = np.column_stack([np.where(known, np.interp(labels, scores[0], scores[1]), 0), known])
    weights = weight_matrix(graph) if weighted else graph.adjacency
    weights = weights / (weights.mean() * len(graph) ** 2 / weights.nnz or 1)
    columns = []
    for edges, heavy in ((graph.adjacency, weights), (csr_array(graph.adjacency.T), weights.T)):
        by_rarity = edges @ diags_array(1 / np.maximum(edges.sum(axis=0), 1))
        columns += [_mean(edges @ values, 0.5), _mean(by_rarity @ values), _mean(heavy @ values, 0.5)]
        for onward in (edges, edges.T):
            blocks = _two_steps(edges, onward, known, 1 / np.maximum(onward.sum(axis=1), 1))
            columns.append(np.concatenate([_mean(walks @ values) for _, walks in blocks]))
        columns += list(np.concatenate(list(_alike(edges, known, values))).T)
    return np.column_stack([*columns, np.full(len(graph), known.mean())]).astype(np.float32)


def _mean(sums: np.ndarray, doubt: float = 0.05) -> np.ndarray:
    """Drawn towards 0 where the labels weigh little beside `doubt`."""
    total, weight = np.reshape(sums, (-1, 2)).T  # SciPy drops the axis of a block of one row
    return total / (weight + doubt)


def _alike(edges: csr_array, known: np.ndarray, values: np.ndarray) -> Iterator[np.ndarray]:
    """By the Jaccard overlap of two nodes' neighbours: a mean over all that overlap, and over the closest."""
    degree = edges.sum(axis=1)
    for rows, shared in _two_steps(edges, edges.T, known, np.ones(len(degree))):
        overlap = shared.data / (degree[rows[shared.row]] + degree[shared.col] - shared.data)
        best = np.full(len(rows), 1e-12)
        np.maximum.at(best, shared.row, overlap)
        weights = overlap**2, (overlap / best[shared.row]) ** _SHARPNESS
        yield np.column_stack([_mean(coo_array((w, shared.coords), shared.shape) @ values) for w in weights])


def _two_steps(
    first: csr_array, second: csr_array, ends: np.ndarray, through: np.ndarray
) -> Iterator[tuple[np.ndarray, coo_array]]:
    """A block of nodes at a time, with their walks along `first` and then `second` to other nodes in `ends`.

    A walk counts as much as its middle does in `through`.
    """
    onward = second.sum(axis=1)
    middles = onward <= _largest_middle(first.sum(axis=0), onward, first.nnz)
    second = csr_array(diags_array(through * middles) @ second @ diags_array(ends * 1.0))
    second.eliminate_zeros()
    blocks = np.cumsum(first @ np.diff(second.indptr)) // _STEPS_AT_ONCE
    for rows in np.split(np.arange(len(blocks)), np.flatnonzero(np.diff(blocks)) + 1):
        walks = (first[rows] @ second).tocoo()
        walks.data[rows[walks.row] == walks.col] = 0
        yield rows, walks


def _largest_middle(arriving: np.ndarray, onward: np.ndarray, edges: int) -> float:
    """The most ways on that the middle of a walk may have, for the walks to stay within their budget."""
    order = np.argsort(onward)
    over = np.cumsum((arriving * onward)[order]) > max(_STEPS_AT_LEAST, _STEPS_AN_EDGE * edges)
    return onward[order[over.argmax()]] - 1 if over.any() else np.inf
