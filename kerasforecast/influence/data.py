"""Graphs with their features, operators and labels. Each is computed when first needed, and only once."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.notes import Notes
from kerasforecast.core.progress import progress
from kerasforecast.influence.algorithms import centrality, operators, sir
from kerasforecast.influence.algorithms.control import control_centrality
from kerasforecast.influence.algorithms.neighbourhood import neighbour_mean, neighbourhood_features
from kerasforecast.influence.algorithms.spread import spread_estimates
from kerasforecast.io.graphs.graph import Graph

MEANINGS = {"sir": "mean SIR outbreak size", "strength": "weighted in-degree", "file": "influence"}
THRESHOLD_MEANING = "mean cascade size under linear thresholds"
CENTRALITIES = ("degree", "closeness", "betweenness", "control", "pagerank")
_PILOT_SEEDS = (2**31 + 1, 2**31 + 2)
_MILDER = 0.6  # short cycles make an epidemic spread like a milder one on a tree


class FeaturedGraph:
    """`given` labels are NaN for unlabelled nodes. Without them, the labels are SIR outbreak sizes."""

    def __init__(self, graph: Graph, epidemic: sir.Epidemic, runs: int, given: np.ndarray | None) -> None:
        self.graph = graph
        self.epidemic = epidemic
        self.runs = runs
        self.given = given
        self.notes = Notes(graph.notes)
        self._distances = centrality.Distances(graph.adjacency)

    @cached_property
    def thorough(self) -> FeaturedGraph:
        """The same graph, with exact distances up to a far greater size. Ask it for features alone."""
        if not self._distances.sampled:
            return self
        twin = FeaturedGraph(self.graph, self.epidemic, self.runs, self.given)
        twin.notes, twin._distances = self.notes, centrality.Distances(self.edges, thorough=True)
        return self if twin._distances.sampled else twin

    @property
    def labelled(self) -> np.ndarray:
        return np.ones(len(self.graph), bool) if self.given is None else ~np.isnan(self.given)

    @cached_property
    def labels(self) -> np.ndarray:
        if self.given is not None:
            return self.given
        with progress(f"Simulating {self.runs:,} epidemics from every node") as advance:
            sizes, estimated = sir.outbreak_sizes(self.graph.adjacency, self.epidemic, self.runs, 0, advance)
        if estimated:
            self.notes.add(
                f"In {estimated:,} SIR runs, outbreaks were too costly to count and were estimated."
            )
        return sizes

    @property
    def pilot_runs(self) -> int:
        """Of each half: 500, and down to 25 on a large graph. A node costs as much as ten edges."""
        return int(np.clip(80_000_000 // (10 * len(self.graph) + self.edges.nnz), 25, 500))

    @cached_property
    def pilot_halves(self) -> list[np.ndarray]:
        """Each node's further cases in two short simulations, which share no draw with the labels'."""
        runs = self.pilot_runs
        with progress("Simulating a few epidemics, to check the model on this graph") as advance:
            halves = [
                sir.outbreak_sizes(self.edges, self.epidemic, runs, seed, lambda done: advance(done / 2))
                for seed in _PILOT_SEEDS
            ]
        return [sizes - 1 for sizes, _ in halves]

    @cached_property
    def centralities(self) -> dict[str, np.ndarray]:
        """The paper's five. Those that grow with a graph are taken relative to its size."""
        adjacency, size = self.graph.with_loops, len(self.graph)
        closeness, betweenness = self._distances.closeness(), self._distances.betweenness()
        if self._distances.sampled:
            text = f"Closeness and betweenness are estimated from a sample of {centrality.PIVOTS} nodes."
            self.notes.add(text, routine=True)
        control, exact = control_centrality(adjacency)
        if not exact:
            self.notes.add("Control centrality was too costly to count exactly, and is estimated.")
        degree = adjacency.sum(axis=0) + adjacency.sum(axis=1)
        values = degree, closeness, betweenness / size, control / size, centrality.pagerank(adjacency) * size
        return dict(zip(CENTRALITIES, values, strict=True))

    @cached_property
    def directed(self) -> dict[str, np.ndarray]:
        """The features that the default recipe adds."""
        adjacency, size = self.graph.adjacency, len(self.graph)
        transmission = self.epidemic.transmission
        milder = spread_estimates(adjacency, _MILDER * transmission)
        closeness = self._distances.out_closeness()
        ahead = neighbour_mean(adjacency, closeness)
        return {
            **neighbourhood_features(adjacency),
            "in_degree": self.graph.with_loops.sum(axis=0),  # as `strength` counts it
            "out_closeness": closeness,
            "targets_out_closeness": ahead,
            "second_targets_out_closeness": neighbour_mean(adjacency, ahead),
            "reverse_pagerank": centrality.pagerank(adjacency.T) * size,
            **spread_estimates(adjacency, transmission),
            "mild_survival": milder["survival_8"],
            "mild_spread": milder["spread"],
            "transmission": np.full(size, np.mean(transmission)),
        }

    @cached_property
    def outbreak_key(self) -> str:
        """Changes with the graph or the epidemic, and so with the simulated labels."""
        return hashlib.sha256(repr((self.graph.fingerprint, self.epidemic)).encode()).hexdigest()

    def feature(self, name: str) -> np.ndarray:
        return self.centralities[name] if name in CENTRALITIES else self.directed[name]

    @property
    def edges(self) -> csr_array:
        return self.graph.adjacency

    @cached_property
    def first_order(self) -> csr_array:
        return operators.first_order(self.graph.adjacency)

    @cached_property
    def second_order(self) -> csr_array:
        return operators.second_order(self.graph.adjacency)


@dataclass(eq=False)
class GraphSet:
    """One graph or several. Arrays over nodes hold the graphs one after another."""

    members: list[FeaturedGraph]
    label_kind: str
    split_seed: int | None = None
    # Reads the graphs again with other labels. Set where they were read for ranking, which needs none.
    relabel: Callable[[str], GraphSet] | None = None

    @property
    def notes(self) -> Notes:
        notes = Notes()
        for name, network in zip(self.names, self.members, strict=True):
            notes.extend(network.notes, f"{name}: " if len(self.members) > 1 else "")
        return notes

    @property
    def thorough(self) -> GraphSet:
        return replace(self, members=[network.thorough for network in self.members])

    @property
    def names(self) -> list[str]:
        names = [network.graph.name for network in self.members]
        return names if len(set(names)) == len(names) else [f"{name} {n}" for n, name in enumerate(names, 1)]

    @cached_property
    def graph_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.members), dtype=np.int32), [len(n.graph) for n in self.members])

    @property
    def labels(self) -> np.ndarray:
        return np.concatenate([network.labels for network in self.members])

    def feature(self, name: str) -> np.ndarray:
        return np.concatenate([network.feature(name) for network in self.members])

    def summary(self) -> dict[str, Any]:
        graphs = [network.graph for network in self.members]
        summary: dict[str, Any] = {"graphs": len(graphs)} if len(graphs) > 1 else {}
        summary |= {
            "nodes": sum(map(len, graphs)),
            "edges": sum(len(graph.edges) for graph in graphs),
            "self_loops": sum(len(graph.edges) - graph.adjacency.nnz for graph in graphs),
            "isolated_nodes": sum(len(graph) - len(np.unique(graph.edges)) for graph in graphs),
            "labels": self.label_kind,
        }
        if self.label_kind == "file":
            summary["labelled_nodes"] = int(self.members[0].labelled.sum())
        if self.label_kind == "sir":
            chances = [float(np.mean(network.epidemic.infection)) for network in self.members]
            name = "mean_chance" if any(np.ndim(n.epidemic.infection) for n in self.members) else "infection"
            summary[name] = chances if len(chances) > 1 else chances[0]
            if self.members[0].epidemic.threshold:
                summary["spreading"] = "threshold"
        if graphs[0].attributes:
            summary["attributes"] = list(graphs[0].attributes)
        return summary

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.label_kind, self.split_seed)).encode())
        for network in self.members:
            digest.update(repr((network.graph.fingerprint, network.epidemic, network.runs)).encode())
            digest.update(b"" if network.given is None else network.given.tobytes())
            if self.label_kind == "file" and network.graph.weighted:
                digest.update(network.graph.weights.tobytes())
            for name, attribute in network.graph.attributes.items():
                digest.update("\0".join([name, *attribute.text]).encode())
        return digest.hexdigest()
