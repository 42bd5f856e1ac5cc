"""HopGNN (Chen et al., 2023), without and with heat. `parts` describes the inputs."""

import keras

from kerasforecast.layers.graph.graph_filter import GraphFilter
from kerasforecast.layers.graph.hop_features import HopFeatures
from kerasforecast.layers.graph.hop_interaction import HopInteraction
from kerasforecast.models.influence.heat import HEAT_RECIPES, HEAT_SETTINGS, HEAT_SPACE, add_heat
from kerasforecast.models.influence.parts import SETTINGS, SPACE, Inputs, drop, graph_inputs, read_out
from kerasforecast.models.spec import ModelSpec


def hopgnn(
    features: int, *, width: int = 32, depth: int = 2, dropout: float = 0.0, hops: int = 5, heads: int = 4
) -> keras.Model:
    """Attention across each node's features at 0 to `hops` hops.

    Args:
        features: the values that describe each node.
        width: the width of each hop's encoding.
        depth: the rounds of attention.
        dropout: the share of their output that is dropped in training.
        hops: how far features are spread.
        heads: attention heads, which share `width` between them.

    Example:
        >>> from kerasforecast.models import hopgnn
        >>> sorted(hopgnn(features=3, width=4).input)
        ['edges', 'features']
    """
    inputs = graph_inputs(features, "edges")
    return read_out(inputs, drop(_interact(inputs, width, depth, hops, heads), dropout), "hopgnn")


def hopgnn_heat(
    features: int,
    *,
    width: int = 32,
    depth: int = 2,
    dropout: float = 0.0,
    hops: int = 5,
    heads: int = 4,
    heat_channels: int = 8,
    heat_softmax: str = "channels",
    per_node: bool = False,
    nodes: int | None = None,
) -> keras.Model:
    """HopGNN with the heat branch beside it.

    Args:
        features, width, depth, dropout, hops, heads: see `hopgnn`.
        heat_channels, heat_softmax, per_node, nodes: see `add_heat`.

    Example:
        >>> from kerasforecast.models import hopgnn_heat
        >>> sorted(hopgnn_heat(features=3, width=4).input)
        ['edges', 'features']
    """
    inputs = graph_inputs(features, "edges")
    z = drop(_interact(inputs, width, depth, hops, heads), dropout)
    inputs, h = add_heat(
        inputs, z, heat_channels=heat_channels, heat_softmax=heat_softmax, per_node=per_node, nodes=nodes
    )
    return read_out(inputs, h, "hopgnn_heat")


def _interact(inputs: Inputs, width: int, depth: int, hops: int, heads: int) -> keras.KerasTensor:
    powers = HopFeatures(hops)([inputs["features"], GraphFilter("gcn")(inputs["edges"])])
    return HopInteraction(width, heads, depth)(powers)


_SETTINGS = {**SETTINGS, "depth": 2, "hops": 5, "heads": 4}
_SPACE = {**SPACE, "hops": (2, 3, 5)}
SPECS = [
    ModelSpec("hopgnn", hopgnn, _SETTINGS, _SPACE),
    ModelSpec(
        "hopgnn-heat", hopgnn_heat, {**_SETTINGS, **HEAT_SETTINGS}, {**_SPACE, **HEAT_SPACE}, HEAT_RECIPES
    ),
]
