"""Closeness, betweenness and PageRank, from igraph. Edges are directed and unweighted."""

from collections.abc import Iterator

import igraph
import numpy as np
from scipy.sparse import csr_array

EXACT_WORK = 1_000_000_000  # nodes x edges: the cost of a search from every node
PIVOTS = 512


def as_igraph(adjacency: csr_array) -> igraph.Graph:
    return igraph.Graph(adjacency.shape[0], np.column_stack(adjacency.nonzero()), directed=True)


def pivots_for(adjacency: csr_array) -> np.ndarray | None:
    """The nodes to search from, or None if the graph is small enough to search from them all."""
    senders = np.flatnonzero(np.diff(adjacency.indptr))
    if adjacency.shape[0] * adjacency.nnz <= EXACT_WORK or len(senders) <= PIVOTS:
        return None
    return np.random.default_rng(0).choice(senders, PIVOTS, replace=False)


def closeness(graph: igraph.Graph, pivots: np.ndarray | None = None) -> np.ndarray:
    """One over the mean distance to a node from the nodes that reach it, and 0 if none does."""
    if pivots is None:
        return np.nan_to_num(graph.closeness(mode="in"))
    reached, total = np.zeros(graph.vcount()), np.zeros(graph.vcount())
    for distances in _distances(graph, pivots, "out"):
        reached += (distances > 0).sum(axis=0)
        total += distances.sum(axis=0)
    values = reached / np.maximum(total, 1)
    # Few nodes reach one that the sample missed, so its exact value comes cheap.
    missed = np.flatnonzero(reached == 0)
    values[missed] = np.nan_to_num(graph.closeness(missed.tolist(), mode="in"))
    return values


def out_closeness(graph: igraph.Graph, sampled: bool = False) -> np.ndarray:
    """The mean of one over the distance from a node to each other one, or to a sample of them."""
    if not sampled:
        return np.array(graph.harmonic_centrality(mode="out"))
    pivots = np.random.default_rng(0).choice(graph.vcount(), PIVOTS, replace=False)
    total = np.zeros(graph.vcount())
    for distances in _distances(graph, pivots, "in"):
        total += ((distances > 0) / np.maximum(distances, 1)).sum(axis=0)
    return total / PIVOTS


def _distances(graph: igraph.Graph, pivots: np.ndarray, mode: str) -> Iterator[np.ndarray]:
    """A few pivots' rows at a time, with 0 where there is no path."""
    for batch in np.array_split(pivots, max(1, len(pivots) // 8)):
        yield np.nan_to_num(graph.distances(batch.tolist(), mode=mode), posinf=0)


def betweenness(graph: igraph.Graph, pivots: np.ndarray | None = None) -> np.ndarray:
    """Over all ordered pairs of other nodes, the sum of the shares of shortest paths through a node."""
    if pivots is None:
        return np.array(graph.betweenness())
    senders = np.count_nonzero(graph.outdegree())
    return np.array(graph.betweenness(sources=pivots.tolist())) * senders / len(pivots)


def pagerank(graph: igraph.Graph, damping: float = 0.85) -> np.ndarray:
    return np.array(graph.pagerank(damping=damping))
