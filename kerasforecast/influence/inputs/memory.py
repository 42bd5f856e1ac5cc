"""What a run keeps of the user's tables, so that ranking the same network needs neither of them again."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kerasforecast.io.graphs.graph import Attribute, Graph

_SAMPLED_EDGES = 500
_FEWEST_TO_COMPARE = 10


@dataclass(frozen=True)
class Memory:
    """Lists over nodes hold None for a blank."""

    nodes: list[str] = field(default_factory=list)
    edges: list[list[int]] = field(default_factory=list)  # a sample, as positions in `nodes`
    labels: list[float | None] = field(default_factory=list)  # only those that training saw
    attributes: dict[str, list[Any]] = field(default_factory=dict)  # numbers or words

    def positions(self, graph: Graph) -> np.ndarray | None:
        """Where each of a graph's nodes is in these lists, or -1. None if it is another network.

        Ids prove nothing, as many networks number their nodes. It is the same network, perhaps grown or
        cut, if most of the edges between the nodes that it still has are still there.
        """
        if not self.nodes:
            return None
        now = graph.names.get_indexer(self.nodes)
        ends = now[np.array(self.edges)]
        ends = ends[(ends >= 0).all(axis=1)]
        if len(ends) < min(_FEWEST_TO_COMPARE, len(self.edges)):
            return None
        shared = now[now >= 0]
        by_chance = graph.adjacency[shared][:, shared].nnz / (len(shared) * (len(shared) - 1))
        if graph.adjacency[ends[:, 0], ends[:, 1]].mean() < (1 + by_chance) / 2:
            return None
        positions = np.full(len(graph), -1)
        positions[shared] = np.flatnonzero(now >= 0)
        return positions

    def labels_of(self, graph: Graph) -> np.ndarray:
        """Each node's label, or NaN."""
        positions = self.positions(graph) if self.labels else None
        if positions is None:
            return np.full(len(graph), np.nan)
        return np.array([*self.labels, None], float)[positions]

    def attributes_of(self, graph: Graph) -> dict[str, Attribute]:
        """Nothing for another network."""
        positions = self.positions(graph)
        if positions is None:
            return {}
        attributes = {}
        for name, values in self.attributes.items():
            cells = np.array([*values, None], object)[positions]
            text = np.array(["" if cell is None else str(cell) for cell in cells], object)
            is_words = any(isinstance(value, str) for value in values)
            attributes[name] = Attribute(text, None if is_words else cells.astype(float))
        return attributes


def remember(graph: Graph, labels: np.ndarray | None, attributes: list[str]) -> Memory:
    """`labels` are NaN where they were not seen."""
    if labels is None and not attributes:
        return Memory()
    edges = np.random.default_rng(0).permutation(np.column_stack(graph.adjacency.nonzero()))
    kept = {name: graph.attributes[name] for name in attributes}
    return Memory(
        graph.names.tolist(),
        edges[:_SAMPLED_EDGES].tolist(),
        [] if labels is None else _listed(labels),
        {
            name: text.tolist() if numbers is None else _listed(numbers)
            for name, (text, numbers) in kept.items()
        },
    )


def _listed(numbers: np.ndarray) -> list[float | None]:
    return np.where(np.isnan(numbers), None, numbers).tolist()  # type: ignore[call-overload]
