"""What every node can reach, all at once. Outbreak sizes and control centrality both need it.

The work is compiled, since a simulation does it once a run. Those functions take a graph as the
`starts` and `targets` arrays of a CSR matrix.
"""

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled

SKETCH_SIZE = 64
SEARCH_BUDGET = 2_000_000_000  # edge visits


def downstream_sums(adjacency: csr_array, values: np.ndarray) -> tuple[np.ndarray, bool]:
    """`reachable_sums` for a whole graph, with a fixed seed and budget."""
    starts, targets = adjacency.indptr.astype(np.int32), adjacency.indices.astype(np.int32)
    return reachable_sums(starts, targets, values.astype(float), SEARCH_BUDGET, np.random.default_rng(0))


@compiled
def strong_components(starts: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each node's component, and the nodes in order of component (Tarjan's method).

    An edge between components always leads to the lower number.
    """
    size = len(starts) - 1
    component = np.full(size, -1, np.int32)
    found_at = np.zeros(size, np.int32)
    lowest = np.empty(size, np.int32)
    order = np.empty(size, np.int32)
    path = np.empty(size, np.int32)
    waiting = np.empty(size, np.int32)
    next_edge = starts[:-1].copy()
    clock = components = placed = held = 0
    for root in range(size):
        if found_at[root]:
            continue
        depth = 0
        path[0] = root
        while depth >= 0:
            node = path[depth]
            if not found_at[node]:
                clock += 1
                found_at[node] = lowest[node] = clock
                waiting[held] = node
                held += 1
            if next_edge[node] < starts[node + 1]:
                target = targets[next_edge[node]]
                if not found_at[target]:
                    depth += 1
                    path[depth] = target
                    continue
                if component[target] < 0:
                    lowest[node] = min(lowest[node], lowest[target])
                next_edge[node] += 1
                continue
            if lowest[node] == found_at[node]:
                while component[node] < 0:
                    held -= 1
                    component[waiting[held]] = components
                    order[placed] = waiting[held]
                    placed += 1
                components += 1
            depth -= 1
    return component, order


@compiled
def reachable_sums(
    starts: np.ndarray, targets: np.ndarray, values: np.ndarray, budget: int, rng: np.random.Generator
) -> tuple[np.ndarray, bool]:
    """The sum of `values` over all that each node reaches, itself included, and whether it is exact.

    Exact sums can take quadratic time on large acyclic graphs. Past `budget` edge visits they give
    way to an unbiased estimate in linear time.
    """
    component, order = strong_components(starts, targets)
    starts, targets = _condense(starts, targets, component, order)
    weights = np.zeros(len(starts) - 1)
    for node in range(len(component)):
        weights[component[node]] += values[node]
    sums, exact = _search(starts, targets, weights, budget)
    if not exact:
        sums = _sketch(starts, targets, weights, rng)
    return sums[component], exact


@compiled
def _condense(
    starts: np.ndarray, targets: np.ndarray, component: np.ndarray, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The acyclic graph of components, without repeated edges."""
    size = component[order[-1]] + 1
    new_starts = np.zeros(size + 1, np.int32)
    new_targets = np.empty(starts[-1], np.int32)
    last_source = np.full(size, -1, np.int32)
    edges = 0
    for node in order:
        source = component[node]
        for edge in range(starts[node], starts[node + 1]):
            target = component[targets[edge]]
            if target != source and last_source[target] != source:
                last_source[target] = source
                new_targets[edges] = target
                edges += 1
        new_starts[source + 1] = edges
    return new_starts, new_targets


@compiled
def _search(
    starts: np.ndarray, targets: np.ndarray, weights: np.ndarray, budget: int
) -> tuple[np.ndarray, bool]:
    """Search from each component. What lies below the heaviest one is added up only once."""
    size = len(weights)
    hub = np.argmax(weights)
    below_hub = np.zeros(size, np.bool_)
    below_hub[hub] = True
    for source in range(hub, -1, -1):
        if below_hub[source]:
            for edge in range(starts[source], starts[source + 1]):
                below_hub[targets[edge]] = True

    above_hub = np.zeros(size, np.bool_)
    seen_from = np.full(size, -1, np.int32)
    stack = np.empty(size, np.int32)
    sums = weights.copy()
    for source in range(size):
        first, last = starts[source], starts[source + 1]
        for edge in range(first, last):
            if targets[edge] == hub or above_hub[targets[edge]]:
                above_hub[source] = True
        if last - first == 1:
            sums[source] += sums[targets[first]]
        elif last - first > 1:
            total = sums[hub] if above_hub[source] else 0.0
            stack[0], held = source, 1
            while held:
                held -= 1
                node = stack[held]
                total += weights[node]
                budget -= starts[node + 1] - starts[node]
                for edge in range(starts[node], starts[node + 1]):
                    target = targets[edge]
                    if seen_from[target] != source and not (above_hub[source] and below_hub[target]):
                        seen_from[target] = source
                        stack[held] = target
                        held += 1
            sums[source] = total
            if budget < 0:
                return sums, False
    return sums, True


@compiled
def _sketch(
    starts: np.ndarray, targets: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Cohen's (1997) estimate: the least of some exponential draws has the sum of their rates as its rate."""
    least = np.full((len(weights), SKETCH_SIZE), np.inf, np.float32)
    sums = weights.copy()
    for source in range(len(weights)):
        total = 0.0
        for draw in range(SKETCH_SIZE):
            for edge in range(starts[source], starts[source + 1]):
                least[source, draw] = min(least[source, draw], least[targets[edge], draw])
            total += least[source, draw]
            if weights[source] > 0:
                least[source, draw] = min(least[source, draw], rng.standard_exponential() / weights[source])
        sums[source] += (SKETCH_SIZE - 1) / total
    return sums
