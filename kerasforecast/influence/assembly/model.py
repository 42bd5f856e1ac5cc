"""The saved model: a padded batch of graphs in, each node's influence out, in the labels' units."""

from collections.abc import Sequence

import keras
import numpy as np
from keras import layers, ops

from kerasforecast.influence.assembly.heads import Head, with_hops
from kerasforecast.influence.inputs.neighbours import NEIGHBOUR_COLUMNS
from kerasforecast.influence.inputs.pilot import PILOT_COLUMNS
from kerasforecast.influence.inputs.requests import OPERATORS
from kerasforecast.influence.table import BAND
from kerasforecast.io.graphs.graph import Graph
from kerasforecast.layers.preprocessing.join_graphs import (
    CheckGraphs,
    JoinEdges,
    JoinNodes,
    SplitNodes,
    edge_checksum,
)
from kerasforecast.layers.recipe.graph_familiarity import GraphFamiliarity
from kerasforecast.layers.recipe.pilot_check import PilotCheck


def assemble(
    core: keras.Model,
    feature_scale: keras.Layer,
    label_scale: keras.Layer,
    heads: Sequence[Head],
    *,
    linear: tuple[np.ndarray, float] | None,
    hops: Sequence[int],
    labelled_share: float,
    familiarity: GraphFamiliarity | None,
    pilot: bool,
    only: Graph | None,
    capped: bool,
) -> keras.Model:
    """Wrap `core`, beside the heads' stacks or any `linear` path's coefficients and intercept.

    A stack also takes the features numbered in `hops`, as the graph passes them on. A second head takes the
    neighbours' labels too. It counts fully on a graph with `labelled_share` of its labels known, and gives
    way to the first as fewer are. The model refuses any graph but `only`, if that is given. If `capped`,
    no value exceeds its graph's size.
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
        if name in operators(core, hops):
            entries = [port(f"{name}_edges", (None, 2)), port(f"{name}_count", ())]
            weights = port(f"{name}_weights", (None,), "float32")
            joined[name] = JoinEdges(name=f"join_{name}")([*entries, node_count, weights])

    # `call` wires the core's layers in. Keras cannot export a nested model that has sparse inputs.
    learned = core.call({name: joined[name] for name in core.input})
    if linear:  # hubs lie beyond what validation has seen, so a correction is kept to a typical residual
        learned = layers.Activation("hard_tanh")(learned)
    x = joined["features"]
    familiar = None if familiarity is None else familiarity([x, features, graph])

    def banded(head: Head, x: keras.KerasTensor) -> keras.KerasTensor:
        if head.stack:
            score = head.stack(x) + learned * head.gain
        else:
            blend = layers.Dense(1, name="blend")
            score = blend(layers.Concatenate()([x, learned]))
            coefficients, intercept = linear or (np.zeros(width), 0.0)
            blend.set_weights([np.append(coefficients, head.gain)[:, None], np.array([intercept])])
        return head.band([score if familiar is None else score * familiar, x])

    def by_node(name: str, columns: int) -> keras.KerasTensor:
        return JoinNodes(name=f"join_{name}")([port(name, (None, columns), "float32"), node_count])[0]

    x = with_hops(x, joined["first_order"], hops) if hops else x
    scores = banded(heads[0], x)
    if len(heads) > 1:
        around = by_node("neighbour_labels", len(NEIGHBOUR_COLUMNS))
        informed = banded(heads[1], ops.concatenate([x, around[:, :-1]], axis=1))
        scores += (informed - scores) * ops.sqrt(ops.clip(around[:, -1:] / labelled_share, 0, 1))
    values = [label_scale([part, features]) for part in ops.split(scores, 3, axis=1)]
    if pilot:
        values = PilotCheck(name="pilot_check")([*values, by_node("pilot", len(PILOT_COLUMNS)), graph])
    split = SplitNodes(capped, name="split_nodes")
    names = ("predicted", *BAND)
    outputs = {name: split([each, padded, node_count]) for name, each in zip(names, values, strict=True)}
    return keras.Model(inputs, {**outputs, "predicted_count": node_count}, name="ranker")


def operators(core: keras.Model, hops: Sequence[int]) -> list[str]:
    """Those of DiGCN's operators that the saved model takes."""
    return [name for name in OPERATORS if name in core.input or (hops and name == "first_order")]


def with_familiarity(model: keras.Model) -> keras.Model:
    """The model with a further output, a row for each node, if it has that layer."""
    inner = {layer.name: layer.output for layer in model.layers if layer.name == "familiarity"}
    return keras.Model(model.input, model.output | inner) if inner else model


def _check(only: Graph | None) -> CheckGraphs:
    if only is None:
        return CheckGraphs(name="check_graphs")
    checksum = int(edge_checksum(np.column_stack(only.adjacency.nonzero())))
    return CheckGraphs(len(only), checksum, name="check_graphs")
