"""From a user's graphs and labels to a `GraphSet`."""

from typing import Any

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.influence.algorithms import sir
from kerasforecast.influence.data import FeaturedGraph, GraphSet
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.reading.epidemic import read_epidemic
from kerasforecast.influence.reading.labels import label_kind, read_labels, strength
from kerasforecast.influence.reading.nodes import read_nodes
from kerasforecast.limits import check_limit


def read(source: Any, options: InfluenceOptions, weighted: bool = False) -> GraphSet:
    """Weights are read for labels other than SIR's, and for a trained model that is `weighted`."""
    kind = label_kind(options.labels)
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("No graph was given.")
    if kind == "file" and len(sources) > 1:
        raise InputError("A table of labels goes with one graph. For several, use --labels sir or strength.")
    members: list[FeaturedGraph] = []
    for one in sources:
        members.append(_network(one, kind, options, weighted))
        check_limit("nodes", sum(len(network.graph) for network in members))
        check_limit("edges", sum(len(network.graph.edges) for network in members))
    return GraphSet(members, kind, options.split_seed)


def _network(source: Any, kind: str, options: InfluenceOptions, weighted: bool) -> FeaturedGraph:
    need = True if kind == "strength" else None if kind == "file" or weighted else False
    graph, epidemic = read_epidemic(source, options, need)
    given = strength(graph) if kind == "strength" else None
    format = Format(
        decimal=options.decimal,
        encoding=options.encoding,
        from_training=options.from_training & {"decimal", "encoding"},
    )
    if kind == "file":
        given, notes = read_labels(options.labels, graph, format)
        graph.notes.extend(notes)
    if options.nodes is not None:
        graph.attributes, notes = read_nodes(options.nodes, graph, format, given if kind == "file" else None)
        graph.notes.extend(notes)
    if options.weight not in (None, "none") and not graph.weighted:
        graph.notes.add("--weight has no effect on SIR. If the weights are chances, give --probability.")
    return FeaturedGraph(graph, epidemic, int(options.runs or sir.usual_runs(graph.adjacency)), given)
