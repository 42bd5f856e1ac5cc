"""From a user's graphs and labels to a `GraphSet`."""

from typing import Any

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.influence.algorithms import sir
from kerasforecast.influence.data import FeaturedGraph, GraphSet
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.reading.labels import label_kind, read_labels, strength
from kerasforecast.io.graphs.graph import Graph
from kerasforecast.io.graphs.read import read_graph
from kerasforecast.limits import check_limit


def read(source: Any, options: InfluenceOptions) -> GraphSet:
    kind = label_kind(options.labels)
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("No graph was given.")
    if kind == "file" and len(sources) > 1:
        raise InputError("A table of labels goes with one graph. For several, use --labels sir or strength.")
    members: list[FeaturedGraph] = []
    for one in sources:
        members.append(_network(read_graph(one, options, weighted=kind == "strength"), kind, options))
        check_limit("nodes", sum(len(network.graph) for network in members))
        check_limit("edges", sum(len(network.graph.edges) for network in members))
    return GraphSet(members, kind, options.split_seed)


def _network(graph: Graph, kind: str, options: InfluenceOptions) -> FeaturedGraph:
    given = strength(graph) if kind == "strength" else None
    if kind == "file":
        given, notes = read_labels(
            options.labels,
            graph,
            Format(
                decimal=options.decimal,
                encoding=options.encoding,
                from_training=options.from_training & {"decimal", "encoding"},
            ),
        )
        graph.notes.extend(notes)
    if options.weight not in (None, "none") and kind != "strength":
        graph.notes.add("--weight has no effect: only --labels strength reads weights.")
    epidemic = sir.Epidemic(
        float(options.infection or sir.usual_infection(graph.adjacency)), options.recovery
    )
    return FeaturedGraph(graph, epidemic, int(options.runs or sir.usual_runs(graph.adjacency)), given)
