"""The saved model: a padded batch of graphs in, each node's influence out, in the labels' units."""

import keras
import numpy as np
from keras import layers

from kerasforecast.influence.inputs.requests import OPERATORS
from kerasforecast.io.graphs.graph import Graph
from kerasforecast.layers.preprocessing.join_graphs import (
    CheckGraphs,
    JoinEdges,
    JoinNodes,
    SplitNodes,
    edge_checksum,
)
from kerasforecast.layers.recipe.graph_familiarity import GraphFamiliarity


def assemble(
    core: keras.Model,
    feature_scale: keras.Layer,
    label_scale: keras.Layer,
    *,
    linear: tuple[np.ndarray, float] | None,
    gain: float,
    familiarity: GraphFamiliarity | None,
    only: Graph | None,
    capped: bool,
) -> keras.Model:
    """Wrap `core`, whose output counts `gain` times, beside any `linear` path's coefficients and intercept.

    The model refuses any graph but `only`, if that is given. If `capped`, no value exceeds its graph's size.
    """
    inputs: dict[str, keras.KerasTensor] = {}

    def port(name: str, shape: tuple[int | None, ...], dtype: str = "int32") -> keras.KerasTensor:
        inputs[name] = keras.Input(shape, dtype=dtype, name=name)
        return inputs[name]

    width = len(feature_scale.mean)
    padded = port("features", (None, width), "float32")
    edges = [port("edges", (None, 2)), port("edge_count", ())]
    node_count = _check(only)([padded, *edges, port("node_count", ())])

    features, graph = JoinNodes(name="join_nodes")([padded, node_count])
    joined = {"features": feature_scale(features), "graph": graph}
    if "edges" in core.input:
        joined["edges"] = JoinEdges(name="join_edges")([*edges, node_count])
    for name in OPERATORS:
        if name in core.input:
            entries = [port(f"{name}_edges", (None, 2)), port(f"{name}_count", ())]
            weights = port(f"{name}_weights", (None,), "float32")
            joined[name] = JoinEdges(name=f"join_{name}")([*entries, node_count, weights])

    # `call` wires the core's layers in. Keras cannot export a nested model that has sparse inputs.
    learned = core.call({name: joined[name] for name in core.input})
    if linear:  # hubs lie beyond what validation has seen, so a correction is kept to a typical residual
        learned = layers.Activation("hard_tanh")(learned)
    blend = layers.Dense(1, name="blend")
    score = blend(layers.Concatenate()([joined["features"], learned]))
    coefficients, intercept = linear or (np.zeros(width), 0.0)
    blend.set_weights([np.append(coefficients, gain)[:, None], np.array([intercept])])

    if familiarity is not None:
        score = layers.Multiply()([score, familiarity([joined["features"], features, graph])])
    values = label_scale([score, features])
    predicted = SplitNodes(capped, name="split_nodes")([values, padded, node_count])
    return keras.Model(inputs, {"predicted": predicted, "predicted_count": node_count}, name="ranker")


def with_familiarity(model: keras.Model) -> keras.Model:
    """The model with a further output, a row for each node, if it has that layer."""
    inner = {layer.name: layer.output for layer in model.layers if layer.name == "familiarity"}
    return keras.Model(model.input, model.output | inner) if inner else model


def _check(only: Graph | None) -> CheckGraphs:
    if only is None:
        return CheckGraphs(name="check_graphs")
    checksum = int(edge_checksum(np.column_stack(only.adjacency.nonzero())))
    return CheckGraphs(len(only), checksum, name="check_graphs")
