"""Mean outbreak sizes from every node, in the discrete-time SIR epidemic or the linear threshold model.

One draw of the live edges gives every node's outbreak at once: it is all that the node reaches along them.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled, on_all_cores
from kerasforecast.influence.algorithms.live_edges import Contagion, Epidemic, contagion, draw_live_edges
from kerasforecast.influence.algorithms.reach import reachable_sums

ABOVE_THRESHOLD = 1.5
_BATCHES = 50  # each has a random stream of its own, so the result does not depend on the number of cores
_SEARCH_BUDGET = 5_000_000_000  # edge visits, over all runs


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
    if np.all(epidemic.infection == 1):
        runs = 1  # nothing is left to chance
    spread = contagion(adjacency, epidemic)
    counts = [len(batch) for batch in np.array_split(np.arange(runs), min(runs, _BATCHES))]
    batches = on_all_cores(
        lambda count, rng: _simulate(spread, count, _SEARCH_BUDGET // runs, rng),
        counts,
        np.random.default_rng(seed).spawn(len(counts)),
    )
    total, estimated = np.zeros(adjacency.shape[0]), 0
    for count, (sizes, inexact) in zip(counts, batches, strict=True):
        total += sizes
        estimated += inexact
        advance(count / runs)
    return total / runs, estimated


@compiled
def _simulate(spread: Contagion, runs: int, budget: int, rng: np.random.Generator) -> tuple[np.ndarray, int]:
    size = len(spread.starts) - 1
    ones, total, estimated = np.ones(size), np.zeros(size), 0
    live_starts, live_targets = np.zeros_like(spread.starts), np.empty_like(spread.targets)
    for _ in range(runs):
        draw_live_edges(spread, rng, live_starts, live_targets)
        sizes, exact = reachable_sums(live_starts, live_targets, ones, budget, rng)
        total += sizes
        estimated += not exact
    return total, estimated
