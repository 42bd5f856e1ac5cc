"""Mean outbreak sizes of the discrete-time SIR epidemic, from every node.

One draw of the edges that would transmit gives every node's outbreak at once: it is all that the
node reaches along them.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from kerasforecast.influence.algorithms.reach import reachable_sums

ABOVE_THRESHOLD = 1.5
_BATCHES = 50  # each has a random stream of its own, so the result does not depend on the number of cores
_SEARCH_BUDGET = 5_000_000_000  # edge visits, over all runs


@dataclass(frozen=True)
class Epidemic:
    """The chances, at each step, that an infected node infects an out-neighbour and that it recovers."""

    infection: float
    recovery: float = 1.0

    @property
    def transmission(self) -> float:
        """The chance that an edge transmits before its source recovers."""
        return self.infection / (self.infection + self.recovery * (1 - self.infection))


def usual_infection(adjacency: csr_array) -> float:
    """1.5 times the mean-field epidemic threshold `<k> / <k_in k_out>`, and at most 1."""
    two_step_walks = float(adjacency.sum(axis=0) @ adjacency.sum(axis=1))
    return min(1.0, ABOVE_THRESHOLD * adjacency.nnz / two_step_walks) if two_step_walks else 1.0


def usual_runs(adjacency: csr_array) -> int:
    """10,000, falling to 1,000 as a graph grows from 200,000 to 2 million nodes plus edges."""
    return int(np.clip(2_000_000_000 // (adjacency.shape[0] + adjacency.nnz), 1_000, 10_000))


def outbreak_sizes(
    adjacency: csr_array,
    epidemic: Epidemic,
    runs: int,
    seed: int = 0,
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[np.ndarray, int]:
    """Each node's mean outbreak, itself included, and the number of runs whose sizes were estimated.

    `advance` is told of each share of the work as it is done.
    """
    if epidemic.infection == 1:
        runs = 1  # nothing is left to chance
    starts, targets = adjacency.indptr.astype(np.int32), adjacency.indices.astype(np.int32)
    counts = [len(batch) for batch in np.array_split(np.arange(runs), min(runs, _BATCHES))]
    hazard = -np.log1p(-min(epidemic.infection, 1 - 1e-16))

    def simulate(count: int, rng: np.random.Generator) -> tuple[np.ndarray, int]:
        return _simulate(
            starts, targets, hazard, float(epidemic.recovery), count, _SEARCH_BUDGET // runs, rng
        )

    total, estimated = np.zeros(adjacency.shape[0]), 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        batches = pool.map(simulate, counts, np.random.default_rng(seed).spawn(len(counts)))
        for count, (sizes, inexact) in zip(counts, batches, strict=True):
            total += sizes
            estimated += inexact
            advance(count / runs)
    return total / runs, estimated


@njit(cache=True, nogil=True)
def _simulate(
    starts: np.ndarray,
    targets: np.ndarray,
    hazard: float,
    recovery: float,
    runs: int,
    budget: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, int]:
    size = len(starts) - 1
    ones, total, estimated = np.ones(size), np.zeros(size), 0
    live_starts, live_targets = np.zeros_like(starts), np.empty_like(targets)
    for _ in range(runs):
        # Each edge uses up some of an exponential wait, and transmits if the wait ends there. That
        # takes one random number for each live edge, not for each edge.
        wait, live = rng.standard_exponential(), 0
        for node in range(size):
            exposure = hazard if recovery == 1 else hazard * rng.geometric(recovery)
            edge, end = starts[node], starts[node + 1]
            while wait < (end - edge) * exposure:
                edge = min(edge + int(wait / exposure), end - 1)
                live_targets[live] = targets[edge]
                live += 1
                edge += 1
                wait = rng.standard_exponential()
            wait -= (end - edge) * exposure
            live_starts[node + 1] = live
        sizes, exact = reachable_sums(live_starts, live_targets, ones, budget, rng)
        total += sizes
        estimated += not exact
    return total, estimated
