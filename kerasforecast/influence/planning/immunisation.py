"""The nodes whose removal shrinks outbreaks most.

In one outbreak, immunising a node saves all that can be reached only through it: its part of the dominator
tree (Xie et al., 2023). Nodes are picked by that, in rounds, each with fresh outbreaks among those left.
"""

import heapq
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled
from kerasforecast.influence.algorithms.live_edges import Contagion, Epidemic, draw_live_edges
from kerasforecast.influence.planning.outbreaks import in_batches

ROUNDS = 50
MEMORY = 0.7  # how much of the last round's evidence is kept


def by_cases_saved(
    spread: Contagion,
    count: int,
    runs: int,
    outbreak: float,
    rng: np.random.Generator,
    advance: Callable[[float], None] = lambda share: None,
) -> np.ndarray:
    """The nodes in order, from `runs` draws of the live edges. `outbreak` is the mean size at first."""
    size, rounds = len(spread.starts) - 1, min(count, ROUNDS)
    immune, picks = np.zeros(size, np.bool_), np.empty(0, np.int64)
    saved = np.zeros(size)
    for batch in np.array_split(np.arange(count), rounds):
        each = in_batches(
            partial(_saved, spread, immune, starts_for(size, outbreak)), max(runs // rounds, 8), rng
        )
        outbreak = each[:, -1].mean()
        saved = MEMORY * saved + each[:, :-1] / max(outbreak, 1e-9)
        # The median, since a node that happens to lead one start into a huge outbreak seems to save it all.
        score = np.where(immune, -1, np.median(saved, axis=0))
        picks = np.append(picks, np.argsort(-score, kind="stable")[: len(batch)])
        immune[picks] = True
        advance(1 / rounds)
    return picks


def starts_for(size: int, outbreak: float) -> int:
    """How many outbreaks to start in one draw of the live edges, so that both take about as long."""
    return int(np.ceil(size / max(outbreak, 1)))


def by_traffic(adjacency: csr_array, epidemic: Epidemic, count: int) -> np.ndarray:
    """One at a time, the node with the most chance to catch times the most to pass on, among those left."""
    chances = np.broadcast_to(epidemic.transmission, adjacency.nnz)
    out = csr_array((chances, adjacency.indices, adjacency.indptr), shape=adjacency.shape)
    into = csr_array(out.T)
    passes, catches = 1 + out.sum(axis=1), 1 + into.sum(axis=1)
    heap = list(zip((-passes * catches).tolist(), range(len(passes)), strict=True))
    heapq.heapify(heap)
    picks = []
    for _ in range(count):
        stale, node = heapq.heappop(heap)
        while stale < (now := -passes[node] * catches[node]):
            stale, node = heapq.heappushpop(heap, (now, node))
        picks.append(node)
        for matrix, sums in ((out, catches), (into, passes)):
            edges = slice(*matrix.indptr[node : node + 2])
            sums[matrix.indices[edges]] -= matrix.data[edges]
    return np.array(picks)


@compiled
def _saved(
    spread: Contagion, immune: np.ndarray, starts: int, runs: int, rng: np.random.Generator
) -> np.ndarray:
    """The cases that each node would save in a mean outbreak, and last that outbreak's size."""
    size = len(immune)
    live_starts, live_targets = np.zeros_like(spread.starts), np.empty_like(spread.targets)
    saved, place_of = np.zeros(size + 1), np.full(size, -1, np.int32)
    # By place in the outbreak. A node's dominator comes before it.
    queue, dominator, below = np.empty(size, np.int32), np.zeros(size, np.int32), np.empty(size, np.int32)
    tails, heads = np.empty_like(live_targets), np.empty_like(live_targets)  # of its edges
    for _ in range(runs):
        draw_live_edges(spread, rng, live_starts, live_targets)
        first = int(rng.random() * size)
        for start in range(starts):
            root = (first + start * size // starts) % size
            if immune[root]:
                continue
            queue[0], place_of[root], head, cases, edges = root, 0, 0, 1, 0
            while head < cases:
                for edge in range(live_starts[queue[head]], live_starts[queue[head] + 1]):
                    target = live_targets[edge]
                    if not immune[target]:
                        if place_of[target] < 0:
                            queue[cases], place_of[target], dominator[cases] = target, cases, head
                            cases += 1
                        tails[edges], heads[edges] = head, place_of[target]
                        edges += 1
                head += 1
            # A dominator lies above the tails of all edges into its node (Cooper, Harvey and Kennedy, 2001).
            changed = edges >= cases
            while changed:
                changed = False
                for edge in range(edges):
                    one, other = tails[edge], dominator[heads[edge]]
                    while one != other and other > 0:
                        if one > other:
                            one = dominator[one]
                        else:
                            other = dominator[other]
                    changed |= other != dominator[heads[edge]]
                    dominator[heads[edge]] = other
            for place in range(cases):
                below[place] = 1
            for place in range(cases - 1, -1, -1):
                saved[queue[place]] += below[place]
                below[dominator[place]] += below[place]
                place_of[queue[place]] = -1
            saved[size] += cases
    return saved / (runs * starts)
