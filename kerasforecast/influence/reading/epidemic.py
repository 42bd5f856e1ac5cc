"""From a user's graph and options to the epidemic that spreads over it."""

from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.errors import InputError
from kerasforecast.influence.algorithms import sir
from kerasforecast.influence.algorithms.live_edges import Epidemic
from kerasforecast.influence.options import SpreadOptions
from kerasforecast.io.graphs.graph import Graph
from kerasforecast.io.graphs.read import read_graph


def read_epidemic(
    source: Any, options: SpreadOptions, weighted: bool | None = False
) -> tuple[Graph, Epidemic]:
    """`weighted` is as in `read_graph`. The threshold model takes any weights that there are."""
    if options.infection is not None and options.probability not in (None, "none"):
        raise InputError("--infection gives all edges one chance, and --probability each its own. Give one.")
    if options.spreading == "threshold":
        if options.infection is not None or options.recovery != 1:
            raise InputError("--infection and --recovery belong to SIR, and --spreading is 'threshold'.")
        graph = read_graph(source, options, weighted or None)
        return graph, Epidemic(_shares(graph), threshold=True)
    graph = read_graph(
        source, replace(options, probability="none") if options.infection else options, weighted
    )
    if graph.adjacency_chances is not None:
        return graph, Epidemic(graph.adjacency_chances, options.recovery)
    return graph, Epidemic(float(options.infection or sir.usual_infection(graph.adjacency)), options.recovery)


def _shares(graph: Graph) -> np.ndarray:
    """Each edge's share in persuading its target: its chance, or else its part of the target's in-weight."""
    chances, targets = graph.adjacency_chances, graph.adjacency.indices
    if chances is not None:
        total = np.bincount(targets, chances)
        if over := int((total > 1 + 1e-3).sum()):
            graph.notes.add(f"The chances into {over:,} of the nodes add up to over 1, and were scaled to 1.")
        return chances / np.maximum(total, 1)[targets]
    weights = graph.adjacency_weights if graph.weighted else np.ones(len(targets))
    if (weights < 0).any():
        raise InputError(
            f"{graph.name} has negative weights, which the threshold model cannot take. "
            "Count each edge as 1 with --weight none."
        )
    return weights / np.maximum(np.bincount(targets, weights), np.finfo(float).tiny)[targets]
