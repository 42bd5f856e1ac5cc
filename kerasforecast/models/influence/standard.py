"""The standard networks that Has-GNN is compared with. `parts` describes their inputs."""

import keras
from keras import layers

from kerasforecast.layers.graph.graph_attention import GraphAttention
from kerasforecast.layers.graph.graph_filter import GraphFilter
from kerasforecast.layers.graph.spektral_convolutions import (
    ChebyshevConvolution,
    GraphConvolution,
    SageConvolution,
)
from kerasforecast.models.influence.parts import SETTINGS, SPACE, drop, graph_inputs, read_out
from kerasforecast.models.spec import ModelSpec


def mlp(features: int, *, width: int = 32, depth: int = 3, dropout: float = 0.0) -> keras.Model:
    """Dense layers on each node's own features.

    Args:
        features: the values that describe each node.
        width: the width of each layer.
        depth: how many layers come before the read-out.
        dropout: the share of each layer's output that is dropped in training.

    Example:
        >>> from kerasforecast.models import mlp
        >>> sorted(mlp(features=3, width=4).input)
        ['features']
    """
    inputs = graph_inputs(features)
    x = inputs["features"]
    for _ in range(depth):
        x = drop(layers.Dense(width, activation="relu")(x), dropout)
    return read_out(inputs, x, "mlp")


def chebnet(
    features: int, *, width: int = 32, depth: int = 3, dropout: float = 0.0, order: int = 2
) -> keras.Model:
    """Chebyshev polynomials of the Laplacian (Defferrard et al., 2016).

    Args:
        features, width, depth, dropout: see `mlp`.
        order: the polynomials' highest degree, which is how many hops a layer reaches.

    Example:
        >>> from kerasforecast.models import chebnet
        >>> sorted(chebnet(features=3, width=4).input)
        ['edges', 'features']
    """
    inputs = graph_inputs(features, "edges")
    x, laplacian = inputs["features"], GraphFilter("chebyshev")(inputs["edges"])
    for _ in range(depth):
        x = drop(ChebyshevConvolution(width, K=order + 1, activation="relu")([x, laplacian]), dropout)
    return read_out(inputs, x, "chebnet")


def gcn(features: int, *, width: int = 32, depth: int = 3, dropout: float = 0.0) -> keras.Model:
    """Graph convolutions (Kipf and Welling, 2017).

    Args:
        features, width, depth, dropout: see `mlp`.

    Example:
        >>> from kerasforecast.models import gcn
        >>> sorted(gcn(features=3, width=4).input)
        ['edges', 'features']
    """
    inputs = graph_inputs(features, "edges")
    x, operator = inputs["features"], GraphFilter("gcn")(inputs["edges"])
    for _ in range(depth):
        x = drop(GraphConvolution(width, activation="relu")([x, operator]), dropout)
    return read_out(inputs, x, "gcn")


def sage(features: int, *, width: int = 32, depth: int = 3, dropout: float = 0.0) -> keras.Model:
    """GraphSAGE with the mean over all in-neighbours (Hamilton et al., 2017).

    Args:
        features, width, depth, dropout: see `mlp`.

    Example:
        >>> from kerasforecast.models import sage
        >>> sorted(sage(features=3, width=4).input)
        ['edges', 'features']
    """
    inputs = graph_inputs(features, "edges")
    x = inputs["features"]
    for _ in range(depth):
        x = drop(SageConvolution(width, activation="relu")([x, inputs["edges"]]), dropout)
    return read_out(inputs, x, "sage")


def node_gat(
    features: int, *, width: int = 32, depth: int = 3, dropout: float = 0.0, heads: int = 4
) -> keras.Model:
    """Attention over in-neighbours (Veličković et al., 2018).

    Args:
        features, width, depth, dropout: see `mlp`.
        heads: attention heads, which share `width` between them.

    Example:
        >>> from kerasforecast.models import node_gat
        >>> sorted(node_gat(features=3, width=4).input)
        ['edges', 'features']
    """
    inputs = graph_inputs(features, "edges")
    x = inputs["features"]
    for _ in range(depth):
        attention = GraphAttention(max(1, width // heads), heads, activation="elu")
        x = drop(attention([x, inputs["edges"]]), dropout)
    return read_out(inputs, x, "gat")


SPECS = [
    ModelSpec("mlp", mlp, SETTINGS, SPACE),
    ModelSpec("chebnet", chebnet, {**SETTINGS, "order": 2}, {**SPACE, "order": (1, 2, 3)}),
    ModelSpec("gcn", gcn, SETTINGS, SPACE),
    ModelSpec("sage", sage, SETTINGS, SPACE),
    ModelSpec("gat", node_gat, {**SETTINGS, "heads": 4}, {**SPACE, "heads": (1, 2, 4)}),
]
