"""How a new graph differs from what a model was trained on."""

from collections.abc import Iterator

import numpy as np

from kerasforecast.core.findings import Finding
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.influence.data import GraphSet
from kerasforecast.influence.inputs.attributes import new_words
from kerasforecast.influence.inputs.schema import InfluenceSchema


def unfamiliar_graphs(schema: InfluenceSchema, data: GraphSet, familiarity: np.ndarray) -> Iterator[Finding]:
    """`familiarity` is, for each node, the share of the learned correction that its graph gets."""
    guide = "a message-passing estimate of spread" if schema.label_form == "outbreak" else "in-degree"
    guide += " and a short simulation" * (schema.simulated is not None)
    for graph in np.unique(data.graph_of[familiarity < 0.5]):
        name, share = data.names[graph], float(familiarity[data.graph_of == graph].mean())
        text = (
            f"The ranking of {name} rests mostly on {guide}, since it is unlike the graphs "
            "that the model was trained on. Train on it, or on graphs like it, for a better one."
        )
        yield Finding("unfamiliar_graph", text, value=share, series=[name])


def doubts(schema: InfluenceSchema, data: GraphSet, familiarity: np.ndarray) -> Iterator[Finding]:
    yield from unfamiliar_graphs(schema, data, familiarity)
    for name, network in zip(data.names, data.members, strict=True):
        if schema.memory.labels and schema.memory.positions(network.graph) is None:
            text = (
                f"{name} is not the network whose labels the model learned, so the report's scores and the "
                "band may not hold there. If you have labels for it, train on it, or check with backtest."
            )
            yield Finding("other_network", text, series=[name])
        for column, words in new_words(schema.encoding, network.graph):
            text = f"Training did not meet {quoted(words)} in attribute {column!r}, so they tell nothing."
            yield Finding("new_words", text, column, series=[name])


def seen_in_training(schema: InfluenceSchema, data: GraphSet) -> Iterator[Finding]:
    if schema.memory.labels:
        seen = sum((n.labelled & ~np.isnan(schema.memory.labels_of(n.graph))).sum() for n in data.members)
        if seen:
            text = f"The model was trained on {seen:,} of these labels, so the scores flatter it."
            yield Finding("seen_in_training", text)
    elif any(network.graph.fingerprint in schema.graphs for network in data.members):
        text = "The model was trained on this graph, so these scores flatter it; see its own report."
        yield Finding("seen_in_training", text)


def check_inputs(schema: InfluenceSchema, data: GraphSet) -> None:
    """Refuse a graph that lacks something which the model learned from."""
    for name, graph in zip(data.names, (network.graph for network in data.members), strict=True):
        if schema.weights and not graph.weighted:
            raise InputError(f"This model takes edge weights, and {name} has none. Name them with --weight.")
        if schema.labels != "sir" and schema.chances and graph.chances is None:
            raise InputError(
                f"This model takes each edge's chance, and {name} has none. Name them with --probability."
            )
        if absent := [column for column in schema.encoding if column not in graph.attributes]:
            raise InputError(
                f"This model takes the nodes' attributes {quoted(absent, 20)}, and has none for {name}. Give "
                "a table with those columns as --nodes; it may have blanks."
            )
        for column, how in schema.encoding.items():
            if "fill" in how and graph.attributes[column].numbers is None:
                raise InputError(f"The attribute {column!r} held numbers in training, and now holds words.")


def check_graph(schema: InfluenceSchema, data: GraphSet) -> None:
    only = schema.only
    if only and [network.graph.fingerprint for network in data.members] != [only["fingerprint"]]:
        raise InputError(
            f"This model can rank only the graph that it was trained on, of {only['nodes']:,} nodes and "
            f"{only['edges']:,} edges, and {' + '.join(data.names)} is another. The paper's recipe "
            "gives each node a noise draw and heat weights of its own. To rank other graphs, train "
            "with the default recipe."
        )
