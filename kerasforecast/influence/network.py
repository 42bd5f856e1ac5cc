"""One graph with its features, operators and labels. Each is computed when first needed, and only once."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.influence import centrality, operators, sir
from kerasforecast.influence.control import control_centrality
from kerasforecast.influence.neighbourhood import neighbour_mean, neighbourhood_features
from kerasforecast.influence.progress import progress
from kerasforecast.influence.spread import spread_estimates
from kerasforecast.io.graph import Graph

CENTRALITIES = ("degree", "closeness", "betweenness", "control", "pagerank")
_MILDER = 0.6  # short cycles make an epidemic spread like a milder one on a tree


class Network:
    """`given` labels are NaN for unlabelled nodes. Without them, the labels are SIR outbreak sizes."""

    def __init__(self, graph: Graph, epidemic: sir.Epidemic, runs: int, given: np.ndarray | None) -> None:
        self.graph = graph
        self.epidemic = epidemic
        self.runs = runs
        self.given = given
        self.notes = list(graph.notes)
        self._distances = centrality.Distances(graph.adjacency)
        if self._distances.sampled:
            self.notes.append(
                "The graph is large, so closeness and betweenness are estimated from a sample of "
                f"{centrality.PIVOTS} nodes."
            )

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
            self.notes.append(
                f"In {estimated:,} SIR runs, outbreaks were too costly to count and were estimated."
            )
        return sizes

    @cached_property
    def centralities(self) -> dict[str, np.ndarray]:
        """The paper's five. Those that grow with a graph are taken relative to its size."""
        adjacency, size = self.graph.with_loops, len(self.graph)
        closeness, betweenness = self._distances.closeness(), self._distances.betweenness()
        control, exact = control_centrality(adjacency)
        if not exact:
            self.notes.append("Control centrality was too costly to count exactly, and is estimated.")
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
            "transmission": np.full(size, transmission),
        }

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
