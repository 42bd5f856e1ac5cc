"""How far an epidemic would get from each node if the graph had no short cycles.

These are message-passing estimates, in time linear in the edges. They overrate nodes whose
neighbours know each other, which is what a network then has to learn.
"""

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.influence.algorithms.reach import downstream_sums

GENERATIONS = (2, 4, 8, 24)


def spread_estimates(adjacency: csr_array, transmission: float | np.ndarray) -> dict[str, np.ndarray]:
    """`cases_t` expected in the first t generations, the chance `survival_t` of lasting t, and `spread`.

    `transmission` is one chance, or one for each entry of `adjacency`.
    """
    size = adjacency.shape[0]
    sources, targets = adjacency.nonzero()
    opposite = _opposite_edges(sources, targets, size)
    transmission = np.minimum(transmission, 0.999)  # a certain edge would put an infinity in the logarithms

    def onward(values: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Sums over each node's edges, and over the edges that continue each edge without turning back."""
        sums = np.bincount(tails, values, size)
        return sums, np.maximum(sums[heads] - np.append(values, 0)[opposite], 0)

    def survival(tails: np.ndarray, heads: np.ndarray) -> dict[int, np.ndarray]:
        chances, lasts = {}, np.ones(len(tails))
        for generation in range(1, GENERATIONS[-1] + 1):
            at_node, along_edge = onward(-np.log1p(-transmission * lasts), tails, heads)
            lasts = -np.expm1(-along_edge)
            if generation in GENERATIONS:
                chances[generation] = -np.expm1(-at_node)
        return chances

    lasting = survival(sources, targets)
    columns = {f"survival_{generation}": chance for generation, chance in lasting.items()}
    beyond = np.zeros(len(sources))
    for generation in range(1, 5):
        cases, beyond = onward(transmission * (1 + beyond), sources, targets)
        columns[f"cases_{generation}"] = cases

    # An outbreak that lasts takes in the nodes downstream that a lasting one would arrive at. One that
    # dies out early still has its first cases.
    arrives = survival(targets, sources)[GENERATIONS[-1]]
    large = downstream_sums(adjacency, arrives)[0] - arrives
    takes_off = lasting[GENERATIONS[-1]]
    reachable = downstream_sums(adjacency, np.ones(size))[0] - 1
    columns["spread"] = np.minimum(takes_off * np.maximum(large, 0) + (1 - takes_off) * cases, reachable)
    return columns


def _opposite_edges(sources: np.ndarray, targets: np.ndarray, size: int) -> np.ndarray:
    """For each edge u -> v the position of v -> u, or -1. The edges must be sorted."""
    keys = sources.astype(np.int64) * size + targets
    wanted = targets.astype(np.int64) * size + sources
    found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[found] == wanted, found, -1)
