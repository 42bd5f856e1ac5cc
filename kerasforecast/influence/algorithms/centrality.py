"""Closeness, betweenness and PageRank. Edges are directed and unweighted."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.progress import progress
from kerasforecast.influence.algorithms.paths import Paths, shortest_paths

EXACT_WORK = 1_000_000_000  # nodes x edges: the cost of a search from every node
EXACT_NODES = 3_000  # up to here, that search does not outweigh the rest of a ranking many times
PIVOTS = 512


class Distances:
    """What shortest paths say of each node. A large graph is `sampled`: searched from a few nodes only.

    If `thorough`, time may grow with the square of a graph's size, up to `EXACT_WORK`.
    """

    def __init__(self, adjacency: csr_array, thorough: bool = False) -> None:
        self.adjacency, self.size = adjacency, adjacency.shape[0]
        self.senders = np.flatnonzero(np.diff(adjacency.indptr))
        is_large = self.size * adjacency.nnz > EXACT_WORK or (self.size > EXACT_NODES and not thorough)
        self.sampled = is_large and len(self.senders) > PIVOTS

    @cached_property
    def _paths(self) -> Paths:
        with progress("Computing centralities") as advance:
            return shortest_paths(
                self.adjacency, _pivots(self.senders) if self.sampled else self.senders, advance
            )

    def closeness(self) -> np.ndarray:
        """One over the mean distance to a node from the nodes that reach it, and 0 if none does."""
        number, length, _ = self._paths.arriving
        if self.sampled:
            # Few nodes reach one that the sample missed, so its exact value comes cheap.
            missed = shortest_paths(csr_array(self.adjacency.T), np.flatnonzero(number == 0)).leaving
            number, length = number + missed.number, length + missed.length
        return number / np.maximum(length, 1)

    def out_closeness(self) -> np.ndarray:
        """The mean of one over the distance from a node to each other one."""
        if not self.sampled:
            return self._paths.leaving.inverse / max(self.size - 1, 1)
        return (
            shortest_paths(csr_array(self.adjacency.T), _pivots(np.arange(self.size))).arriving.inverse
            / PIVOTS
        )

    def betweenness(self) -> np.ndarray:
        """Over all ordered pairs of other nodes, the sum of the shares of shortest paths through a node."""
        return self._paths.through * (len(self.senders) / PIVOTS if self.sampled else 1)


def _pivots(nodes: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).choice(nodes, PIVOTS, replace=False)


def pagerank(adjacency: csr_array, damping: float = 0.85) -> np.ndarray:
    """A walker at a node with no out-edges jumps to any node. The values add up to 1."""
    backwards, passed_on = csr_array(adjacency.T), damping / np.maximum(adjacency.sum(axis=1), 1)
    rank = np.full(adjacency.shape[0], 1 / adjacency.shape[0])
    while True:  # the change falls by the factor `damping` or faster
        before, rank = rank, backwards @ (rank * passed_on)
        rank += (1 - rank.sum()) / len(rank)
        if np.abs(rank - before).sum() < 1e-11:
            return rank
