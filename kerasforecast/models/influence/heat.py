"""Has-GNN's heat branch, which fits beside any backbone."""

from typing import Any

import keras
from keras import layers

from kerasforecast.layers.graph.heat import Heat
from kerasforecast.layers.graph.heat_fusion import HeatFusion
from kerasforecast.models.influence.parts import Inputs

HEAT_SETTINGS = {"heat_channels": 8, "heat_softmax": "channels", "per_node": False}
HEAT_SPACE: dict[str, Any] = {"heat_channels": (4, 8, 16), "heat_softmax": ("channels", "nodes")}
HEAT_RECIPES = {"paper": {"per_node": True}}


def add_heat(
    inputs: Inputs,
    z: keras.KerasTensor,
    *,
    heat_channels: int = 8,
    heat_softmax: str = "channels",
    per_node: bool = False,
    nodes: int | None = None,
) -> tuple[Inputs, keras.KerasTensor]:
    """Equations 8 and 9: the model's inputs, with any that the heat needs, and `alpha Z + beta Q`.

    Args:
        inputs: the model's inputs, among them "features" and the sparse "edges".
        z: the backbone's output, `[nodes, width]`.
        heat_channels: the width of the heat.
        heat_softmax: what its softmax runs over: "channels", or "nodes", which adds the input "graph".
        per_node: give each node its own weights, as the paper does. The model then fits one graph only.
        nodes: how many nodes that graph has.

    Example:
        >>> import keras
        >>> from kerasforecast.models.influence.heat import add_heat
        >>> inputs = {
        ...     "features": keras.Input((3,), name="features"),
        ...     "edges": keras.Input((None,), sparse=True, name="edges"),
        ... }
        >>> inputs, hidden = add_heat(inputs, keras.layers.Dense(4)(inputs["features"]))
        >>> keras.Model(inputs, hidden).output_shape
        (None, 4)
    """
    if per_node and not nodes:
        raise ValueError("With per_node, give the number of nodes.")
    arguments = [inputs["features"], inputs["edges"]]
    if heat_softmax == "nodes":
        inputs = {**inputs, "graph": keras.Input((), dtype="int32", name="graph")}
        arguments.append(inputs["graph"])
    q = Heat(heat_channels, nodes if per_node else None, heat_softmax, name="heat")(arguments)
    q = layers.Dense(z.shape[-1], use_bias=False, name="widen_heat")(q)
    return inputs, HeatFusion(name="fusion")([z, q])
