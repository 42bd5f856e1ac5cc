"""Has-GNN (Wu, Bu and Li, 2025) and its backbone DiGCN (Tong et al., 2020). `parts` describes the inputs."""

import keras

from kerasforecast.layers.graph.digcn_block import DiGCNBlock
from kerasforecast.models.influence.heat import HEAT_RECIPES, HEAT_SETTINGS, HEAT_SPACE, add_heat
from kerasforecast.models.influence.parts import SETTINGS, SPACE, Inputs, drop, graph_inputs, read_out
from kerasforecast.models.spec import ModelSpec


def has_gnn(
    features: int,
    *,
    width: int = 32,
    depth: int = 3,
    dropout: float = 0.0,
    heat_channels: int = 8,
    heat_softmax: str = "channels",
    per_node: bool = False,
    nodes: int | None = None,
) -> keras.Model:
    """DiGCN with the heat branch beside it.

    Args:
        features: the values that describe each node.
        width: the width of each DiGCN block.
        depth: how many blocks.
        dropout: the share of each block's output that is dropped in training.
        heat_channels, heat_softmax, per_node, nodes: see `add_heat`.

    Example:
        >>> from kerasforecast.models import has_gnn
        >>> sorted(has_gnn(features=3, width=4).input)
        ['edges', 'features', 'first_order', 'second_order']
    """
    inputs = graph_inputs(features, "edges", "first_order", "second_order")
    z = _blocks(inputs, width, depth, dropout)  # equation 7
    inputs, h = add_heat(
        inputs, z, heat_channels=heat_channels, heat_softmax=heat_softmax, per_node=per_node, nodes=nodes
    )  # equations 8 and 9
    return read_out(inputs, h, "has_gnn")  # equation 10


def digcn(features: int, *, width: int = 32, depth: int = 3, dropout: float = 0.0) -> keras.Model:
    """Has-GNN without the heat.

    Args:
        features, width, depth, dropout: see `has_gnn`.

    Example:
        >>> from kerasforecast.models import digcn
        >>> sorted(digcn(features=3, width=4).input)
        ['features', 'first_order', 'second_order']
    """
    inputs = graph_inputs(features, "first_order", "second_order")
    return read_out(inputs, _blocks(inputs, width, depth, dropout), "digcn")


def _blocks(inputs: Inputs, width: int, depth: int, dropout: float) -> keras.KerasTensor:
    x = inputs["features"]
    for _ in range(depth):
        x = drop(DiGCNBlock(width, "relu")([x, inputs["first_order"], inputs["second_order"]]), dropout)
    return x


SPECS = [
    ModelSpec("digcn", digcn, SETTINGS, SPACE),
    ModelSpec("has-gnn", has_gnn, {**SETTINGS, **HEAT_SETTINGS}, {**SPACE, **HEAT_SPACE}, HEAT_RECIPES),
]
