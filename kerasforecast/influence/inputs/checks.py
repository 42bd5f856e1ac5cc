"""How a new graph differs from what a model was trained on."""

from collections.abc import Iterator

import numpy as np

from kerasforecast.core.findings import Finding
from kerasforecast.errors import InputError
from kerasforecast.influence.data import GraphSet
from kerasforecast.influence.inputs.schema import InfluenceSchema


def unfamiliar_graphs(schema: InfluenceSchema, data: GraphSet, familiarity: np.ndarray) -> Iterator[Finding]:
    """`familiarity` is, for each node, the share of the learned correction that its graph gets."""
    guide = "a message-passing estimate of spread" if schema.label_form == "outbreak" else "in-degree"
    for graph in np.unique(data.graph_of[familiarity < 0.5]):
        name, share = data.names[graph], float(familiarity[data.graph_of == graph].mean())
        text = (
            f"The ranking of {name} rests mostly on {guide}, since it is unlike the graphs "
            "that the model was trained on. Train on it, or on graphs like it, for a better one."
        )
        yield Finding("unfamiliar_graph", text, value=share, series=[name])


def seen_in_training(schema: InfluenceSchema, data: GraphSet) -> Iterator[Finding]:
    if any(network.graph.fingerprint in schema.graphs for network in data.members):
        text = "The model was trained on this graph, so these scores flatter it; see its own report."
        yield Finding("seen_in_training", text)


def check_graph(schema: InfluenceSchema, data: GraphSet) -> None:
    only = schema.only
    if only and [network.graph.fingerprint for network in data.members] != [only["fingerprint"]]:
        raise InputError(
            f"This model can rank only the graph that it was trained on, of {only['nodes']:,} nodes and "
            f"{only['edges']:,} edges, and {' + '.join(data.names)} is another. The paper's recipe "
            "gives each node a noise draw and heat weights of its own. To rank other graphs, train "
            "with the default recipe."
        )
