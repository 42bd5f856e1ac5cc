"""Control centrality (Liu, Slotine and Barabási, 2012): the generic rank of `[b, Ab, A²b, ...]`.

It equals the most nodes that one path from the node and some disjoint cycles can cover, within what
the node reaches. So cover the whole graph with cycles once, as well as can be done. A node's value
is then the covered nodes that it reaches, plus what is gained by opening that cover into a path.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import dijkstra, maximum_bipartite_matching

from kerasforecast.core.compiled import compiled
from kerasforecast.influence.algorithms.reach import downstream_sums, strong_components


def control_centrality(adjacency: csr_array) -> tuple[np.ndarray, bool]:
    """Each node's value, and whether it is exact (see `reachable_sums`). A self-loop is a cycle."""
    starts, targets = adjacency.indptr.astype(np.int32), adjacency.indices.astype(np.int32)
    component, order = strong_components(starts, targets)
    successor = _cycle_cover(adjacency, component)
    covered = (successor != np.arange(len(successor))) | (adjacency.diagonal() != 0)
    in_cycles, exact = downstream_sums(adjacency, covered)
    return in_cycles + _path_gains(adjacency, successor, covered, component, order), exact


def _cycle_cover(adjacency: csr_array, component: np.ndarray) -> np.ndarray:
    """Each node's successor in disjoint cycles that cover the most nodes. A node left out is its own."""
    sources, targets = adjacency.nonzero()
    inner = component[sources] == component[targets]
    edges = csr_array((np.ones(inner.sum()), (sources[inner], targets[inner])), shape=adjacency.shape)
    return _cheapest_assignment(csr_array(edges + diags_array(2.0 * (edges.diagonal() == 0))))


def _cheapest_assignment(costs: csr_array) -> np.ndarray:
    """Each row's column, by the primal-dual method.

    With only two distinct costs it needs few rounds, where SciPy's own solver takes quadratic time.
    """
    size = costs.shape[0]
    rows, columns = costs.nonzero()
    slack = costs.data - 1
    while True:
        tight = slack == 0
        graph = csr_array((np.ones(tight.sum()), (rows[tight], columns[tight])), shape=costs.shape)
        assigned = maximum_bipartite_matching(graph, perm_type="column")
        if assigned.min() >= 0:
            return assigned
        # Rows are nodes 0 to size - 1 and columns follow. An assigned pair leads back from its column.
        paired = np.flatnonzero(assigned >= 0)
        ends = (np.append(rows, size + assigned[paired]), np.append(size + columns, paired))
        residual = csr_array((np.append(slack, np.zeros(len(paired))), ends), shape=(2 * size, 2 * size))
        distance = dijkstra(residual, indices=np.flatnonzero(assigned < 0), min_only=True)
        distance = np.minimum(distance, distance[np.isfinite(distance)].max())
        slack = slack + distance[rows] - distance[size + columns]


def _path_gains(
    adjacency: csr_array, successor: np.ndarray, covered: np.ndarray, component: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """The longest path from each node in the assignment's residual graph.

    Entering a node frees its predecessor, which may stop there, take another of its edges, or drop
    out of the cover at a cost of one. Entering a node that was left out gains one.
    """
    incoming = adjacency.tocsc()
    bounds = np.flatnonzero(np.diff(component[order], prepend=-1, append=-1))
    arrays = (incoming.indptr, incoming.indices, successor, order, bounds)
    return _relax(1 - covered.astype(np.int64), *(array.astype(np.int64) for array in arrays))


@compiled
def _relax(
    bonus: np.ndarray,
    starts: np.ndarray,
    sources: np.ndarray,
    successor: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
) -> np.ndarray:
    """Bellman-Ford with a queue, one component at a time, from the sinks upwards."""
    size = len(bonus)
    gain = bonus.copy()
    queue = np.empty(size, np.int64)
    queued = np.ones(size, np.bool_)  # nodes of later components count as queued, for their turn will come
    for number in range(len(bounds) - 1):
        head, tail = 0, bounds[number + 1] - bounds[number]
        for place in range(tail):
            queue[place] = order[bounds[number] + place]
        while head < tail:
            node = queue[head % size]
            head += 1
            queued[node] = False
            for edge in range(starts[node], starts[node + 1] + 1):
                drops_out = edge == starts[node + 1]
                entered = successor[node if drops_out else sources[edge]]
                offer = bonus[entered] + gain[node] - drops_out
                if offer > gain[entered]:
                    gain[entered] = offer
                    if not queued[entered]:
                        queued[entered] = True
                        queue[tail % size] = entered
                        tail += 1
    return gain
