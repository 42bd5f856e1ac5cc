"""Features of a node's surroundings that tell the two directions apart."""

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled


def neighbourhood_features(adjacency: csr_array) -> dict[str, np.ndarray]:
    """Degrees, reciprocity and clustering, and their means over out- and in-neighbours."""
    out_degree, in_degree = adjacency.sum(axis=1), adjacency.sum(axis=0)
    mutual = adjacency.multiply(adjacency.T).sum(axis=1)
    clustering, overlap = _triangles(adjacency)
    own = {
        "out_degree": out_degree,
        "in_degree": in_degree,
        "out_reciprocity": _share(mutual, out_degree),
        "in_reciprocity": _share(mutual, in_degree),
        "clustering": clustering,
    }
    return {
        **own,
        "mutual": mutual,
        "one_way_out": out_degree - mutual,
        "one_way_in": in_degree - mutual,
        "out_overlap": _share(overlap.sum(axis=1), out_degree),
        "in_overlap": _share(overlap.sum(axis=0), in_degree),
        **{f"targets_{name}": neighbour_mean(adjacency, values) for name, values in own.items()},
        **{f"sources_{name}": neighbour_mean(adjacency.T, values) for name, values in own.items()},
    }


def neighbour_mean(adjacency: csr_array, values: np.ndarray) -> np.ndarray:
    """The mean over each node's out-neighbours, or 0 if it has none."""
    return _share(adjacency @ values, adjacency.sum(axis=1))


def _share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return part / np.maximum(whole, 1)


def _triangles(adjacency: csr_array) -> tuple[np.ndarray, csr_array]:
    """Ignoring direction: each node's clustering, and the Jaccard overlap of each edge's ends' neighbours."""
    ties = csr_array(adjacency + adjacency.T).sorted_indices()
    degree = np.diff(ties.indptr).astype(float)
    common = _common_neighbours(ties.indptr.astype(np.int64), ties.indices.astype(np.int64))
    rows, columns = ties.nonzero()
    ties.data = common / (degree[rows] + degree[columns] - common)
    closed = np.bincount(rows, common, len(degree))
    return _share(closed, degree * (degree - 1)), ties.multiply(adjacency)


@compiled
def _common_neighbours(starts: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    """For each entry of a symmetric matrix. Only the shorter list is walked, so hubs cost little."""
    common = np.zeros(len(neighbours))
    marked_by = np.full(len(starts) - 1, -1)
    for node in range(len(starts) - 1):
        marked_by[neighbours[starts[node] : starts[node + 1]]] = node
        for entry in range(starts[node], starts[node + 1]):
            other = neighbours[entry]
            theirs = neighbours[starts[other] : starts[other + 1]]
            if (len(theirs), other) < (starts[node + 1] - starts[node], node):
                for third in theirs:
                    common[entry] += marked_by[third] == node
                common[starts[other] + np.searchsorted(theirs, node)] = common[entry]
    return common
