"""The influence task's part of a report."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from kerasforecast.core.protocol import Arrays, Section, TrainedModel
from kerasforecast.influence.data import GraphSet
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.scoring.introspection import heat_weights
from kerasforecast.influence.table import ranking
from kerasforecast.io.graphs.graph import Graph

_LISTED = 20
_PLOTTED = 3_000
_DRAWN = 150
_DRAWN_GRAPHS = 4
_NAMED = 8


def sections(
    trained: TrainedModel[InfluencePredictor], data: GraphSet, scored: np.ndarray, outputs: Arrays
) -> list[Section]:
    meaning, predicted, sections = trained.predictor.schema.meaning, outputs["predicted"], []
    if len(scored):
        shown = np.random.default_rng(0).permutation(scored)[:_PLOTTED]
        text = f"A point for each of {len(shown):,} scored nodes. On the line, the prediction is right."
        sections.append(
            Section("Predicted against actual", text, _scatter(data.labels[shown], predicted[shown], meaning))
        )

    everyone = np.arange(len(predicted))
    top = ranking(data, everyone, outputs, actual=data.labels, scored=np.isin(everyone, scored))
    top = top[top["rank"] <= _LISTED].groupby(top.get("graph", top["rank"] * 0)).head(_LISTED)
    top = top.assign(node=top["node"].map(str), scored=np.where(top["scored"], "yes", "no"))
    text = (
        "Among all nodes. A node that was not scored may have been trained on. Top nodes overlap in whom "
        "they reach, so together they are a poor set to start from: the command seeds picks the best."
    )
    sections.append(Section("The most influential nodes", text, table=top))

    for number, network in enumerate(data.members[:_DRAWN_GRAPHS]):
        figure, drawn = _drawing(network.graph, predicted[data.graph_of == number], meaning)
        part = "All" if drawn == len(network.graph) else f"A core of {drawn} of the"
        text = (
            f"{part} {len(network.graph):,} nodes of {data.names[number]}, grown from the most influential. "
            "Larger and darker nodes have more predicted influence. Edges are drawn without direction."
        )
        sections.append(Section("The network", text, figure))
    return [*sections, _learned(trained)]


def _scatter(actual: np.ndarray, predicted: np.ndarray, meaning: str) -> Figure:
    figure = Figure(figsize=(5.5, 5), layout="constrained")
    axes = figure.subplots()
    low, high = min(actual.min(), predicted.min()), max(actual.max(), predicted.max())
    axes.plot([low, high], [low, high], color="0.6", linewidth=1)
    axes.scatter(actual, predicted, s=12, alpha=0.6, linewidths=0)
    if low >= 0 and np.median(actual) < high / 10:
        scale = "log" if low > 0 else "symlog"
        axes.set(xscale=scale, yscale=scale)
    axes.set(xlabel=f"Actual {meaning}", ylabel="Predicted")
    return figure


def _drawing(graph: Graph, predicted: np.ndarray, meaning: str) -> tuple[Figure, int]:
    nodes = _core(graph, predicted)
    core, values = graph.adjacency[nodes][:, nodes], predicted[nodes]
    points = _layout(core)
    figure = Figure(figsize=(8, 6), layout="constrained")
    axes = figure.subplots()
    lines = points[np.column_stack((core + core.T).nonzero())]
    lines = lines[lines[:, 0, 0] <= lines[:, 1, 0]]
    axes.add_collection(
        LineCollection(
            list(lines), colors="0.5", linewidths=0.4, alpha=min(0.6, 300 / max(1, len(lines))) + 0.05
        )
    )
    sizes = 15 + 150 * (values - values.min()) / (np.ptp(values) or 1)
    dots = axes.scatter(
        points[:, 0],
        points[:, 1],
        s=sizes,
        c=values,
        cmap="viridis_r",
        edgecolors="white",
        linewidths=0.5,
        zorder=2,
    )
    for place in _apart(points, np.argsort(-values)[:_NAMED]):
        axes.annotate(
            graph.names[nodes[place]][:24],
            points[place],
            xytext=(5, 5),
            textcoords="offset points",
            fontsize=8,
            parse_math=False,
            bbox={"facecolor": "white", "alpha": 0.8, "pad": 1, "linewidth": 0},
        )
    figure.colorbar(dots, shrink=0.7, label=f"Predicted {meaning}")
    axes.set_axis_off()
    return figure, len(nodes)


def _layout(adjacency: csr_array) -> np.ndarray:
    """Points as far apart as their nodes are. Nodes that no path joins lie just beyond the farthest pair."""
    steps = shortest_path(adjacency, directed=False, unweighted=True)
    steps = np.minimum(steps, steps[np.isfinite(steps)].max() + 1)
    apart = {node: dict(enumerate(row)) for node, row in enumerate(steps)}
    return np.array(list(nx.kamada_kawai_layout(nx.empty_graph(len(steps)), apart).values()))


def _apart(points: np.ndarray, wanted: np.ndarray) -> list[int]:
    """Those of the wanted points whose names would not cover an earlier one's."""
    room = np.ptp(points, axis=0) * (0.12, 0.04)
    kept: list[int] = []
    for place in wanted:
        if all((np.abs(points[place] - points[other]) > room).any() for other in kept):
            kept.append(place)
    return kept


def _core(graph: Graph, predicted: np.ndarray) -> np.ndarray:
    """From the top node, keep adding the best node that touches the core, or else the best of all."""
    ties = graph.adjacency + graph.adjacency.T
    priority = predicted.argsort().argsort().astype(float)
    touches, chosen = np.zeros(len(graph)), []
    for _ in range(min(_DRAWN, len(graph))):
        node = int(np.argmax(priority + len(graph) * touches))
        chosen.append(node)
        priority[node] = -np.inf
        touches[ties[[node]].indices] = 1
    return np.array(chosen)


def _learned(trained: TrainedModel[InfluencePredictor]) -> Section:
    about = {
        "alpha": "the weight of the graph network in alpha Z + beta Q; it starts at 1",
        "beta": "the weight of the heat; it starts at 1",
        "trust": "the share of the network's output that is used, from 0 to 1",
    }
    schema = trained.predictor.schema
    values = {**heat_weights(trained.keras_model), "trust": schema.trust}
    rows = [(name, value, about[name]) for name, value in values.items()]
    text = f"Labels were learned in the {schema.label_form} form."
    inputs = {
        f"the attributes {', '.join(schema.encoding)}": schema.encoding,
        "the edges' weights": schema.weights,
        "the neighbours' known labels": schema.label_scores,
    }
    if taken := [name for name, is_taken in inputs.items() if is_taken]:
        text += f" Beside the graph, the model takes {'; '.join(taken)}."
    return Section("What was learned", text, table=pd.DataFrame(rows, columns=["name", "value", "meaning"]))
