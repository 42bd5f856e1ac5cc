"""Shortest paths from many nodes: one search from each serves closeness and betweenness (Brandes, 2001)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled, on_all_cores

_BATCHES = 16  # fixed, so that the rounding of the sums does not depend on the number of cores


class Sums(NamedTuple):
    """For each node, over the paths that it is one end of: their number, lengths and inverse lengths."""

    number: np.ndarray
    length: np.ndarray
    inverse: np.ndarray


class Paths(NamedTuple):
    leaving: Sums
    arriving: Sums
    through: np.ndarray  # over all pairs of ends, the share of their shortest paths that pass the node


def shortest_paths(
    adjacency: csr_array, sources: np.ndarray, advance: Callable[[float], None] = lambda share: None
) -> Paths:
    """The paths from `sources` to all that they reach. `advance` is told of each share of the work."""
    starts, targets = adjacency.indptr.astype(np.uint32), adjacency.indices.astype(np.uint32)
    total = np.zeros((adjacency.shape[0], 7))
    for sums in on_all_cores(
        lambda batch: _search(starts, targets, batch), np.array_split(sources, _BATCHES)
    ):
        total += sums
        advance(1 / _BATCHES)
    return Paths(Sums(*total.T[:3]), Sums(*total.T[3:6]), total[:, 6])


@compiled
def _search(starts: np.ndarray, targets: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """A row for each node, with the fields of `Paths` in order."""
    size = len(starts) - 1
    sums = np.zeros((size, 7))
    unseen = np.iinfo(np.int32).max
    distance = np.full(size, unseen, np.int32)
    routes, onward = np.zeros(size), np.empty(size)
    queue = np.empty(size + 1, np.uint32)
    # The edges that lie on shortest paths, grouped by their start's place in the queue.
    steps, first_step = np.empty(len(targets) + 1, np.uint32), np.zeros(size + 1, np.uint32)
    for source in sources:
        queue[0], distance[source], routes[source] = source, 0, 1.0
        head, tail, taken = 0, 1, 0
        while head < tail:
            node = queue[head]
            further = distance[node] + 1
            # Written without branches, which the processor would guess wrongly half of the time.
            for edge in range(starts[node], starts[node + 1]):
                steps[taken] = targets[edge]
                taken += distance[targets[edge]] >= further
            for step in range(first_step[head], taken):
                queue[tail] = target = steps[step]
                tail += distance[target] == unseen
                distance[target] = further
                routes[target] += routes[node]
            head += 1
            first_step[head] = taken
        for place in range(tail - 1, 0, -1):
            node, beyond = queue[place], 0.0
            for step in range(first_step[place], first_step[place + 1]):
                beyond += onward[steps[step]]
            onward[node] = beyond + 1 / routes[node]
            sums[node, 6] += beyond * min(routes[node], 1e308)  # on a huge grid, routes overflow
            for column, value in enumerate((1.0, float(distance[node]), 1 / distance[node])):
                sums[source, column] += value
                sums[node, 3 + column] += value
            distance[node], routes[node] = unseen, 0.0
        distance[source], routes[source] = unseen, 0.0
    return sums
