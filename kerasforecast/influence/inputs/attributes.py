"""Features from what the user knows beside the edges: the nodes' attributes and the edges' weights."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from kerasforecast.io.graphs.graph import Attribute, Graph

ATTRIBUTE = "attribute:"  # starts the name of each feature that comes from one
STRAIGHT = "straight_"  # starts that of a second copy of a feature, of which no logarithm is taken
MOST_LEVELS = 32
FEWEST_OF_A_LEVEL = 3
_LARGEST = 1e30  # features are 32-bit floats

# By attribute: the "fill" for a blank in a column of numbers, or the "levels" of a column of words.
Encoding = dict[str, dict[str, Any]]


def fit_encoding(graphs: Sequence[Graph]) -> Encoding:
    """An attribute that is wholly blank, or whose words hardly repeat, such as a name, is left out."""
    encoding: Encoding = {}
    for name, first in graphs[0].attributes.items():
        if first.numbers is not None:
            numbers = np.concatenate([graph.attributes[name].numbers for graph in graphs])
            if not np.isnan(numbers).all():
                encoding[name] = {"fill": float(np.nanmedian(numbers))}
            continue
        counts = pd.concat([_words(graph.attributes[name]) for graph in graphs]).value_counts()
        levels = counts[counts >= FEWEST_OF_A_LEVEL].drop("", errors="ignore").index[:MOST_LEVELS]
        if len(levels):
            encoding[name] = {"levels": sorted(levels), "all": len(levels) == (counts.index != "").sum()}
    return encoding


def attribute_features(encoding: Encoding, graph: Graph) -> dict[str, np.ndarray]:
    """A number with its blanks filled, or 0 or 1 for each word, and for both a mark on the blanks."""
    blank = Attribute(np.full(len(graph), ""), np.full(len(graph), np.nan))
    features = {}
    for name, how in encoding.items():
        attribute = graph.attributes.get(name, blank)
        if "fill" in how:
            numbers = np.asarray(attribute.numbers, float)
            missing = np.isnan(numbers)
            features[ATTRIBUTE + name] = np.clip(np.where(missing, how["fill"], numbers), -_LARGEST, _LARGEST)
        else:
            words = _words(attribute).to_numpy()
            missing = words == ""
            features |= {f"{ATTRIBUTE}{name}={level}": words == level for level in how["levels"]}
        features[f"{ATTRIBUTE}{name} is blank"] = missing
    return features


def new_words(encoding: Encoding, graph: Graph) -> Iterator[tuple[str, list[str]]]:
    """For each attribute of which training kept every word, any that it did not meet."""
    for name, attribute in graph.attributes.items():
        how = encoding.get(name, {})
        if how.get("all") and (words := set(_words(attribute)) - {"", *how["levels"]}):
            yield name, sorted(words)


def _words(attribute: Attribute) -> pd.Series:
    """In lower case, as a spreadsheet saves True as TRUE."""
    return pd.Series(attribute.text, dtype=str).str.casefold()


def weight_matrix(graph: Graph, sign: int = 1) -> csr_array:
    """The size of each weight that has this sign, and 0 for the others."""
    adjacency, sizes = graph.adjacency, np.maximum(sign * graph.adjacency_weights, 0)
    return csr_array((sizes, adjacency.indices, adjacency.indptr), shape=adjacency.shape)


def weight_features(graph: Graph) -> dict[str, np.ndarray]:
    """Along a node's out-edges and its in-edges: the sum of the weights, their mean, and two steps on."""
    positive, negative = weight_matrix(graph), weight_matrix(graph, -1)
    features: dict[str, np.ndarray] = {}
    for side, weights, against in (("out", positive, negative), ("in", positive.T, negative.T)):
        strength, degree = weights.sum(axis=1), graph.adjacency.sum(axis=int(side == "out"))
        features |= {
            f"{side}_strength": strength,
            f"negative_{side}_strength": against.sum(axis=1),
            f"mean_{side}_weight": strength / np.maximum(degree, 1),
            f"second_{side}_strength": weights @ strength,
        }
    features |= {STRAIGHT + name: x for name, x in features.items() if name.endswith("strength")}
    return {name: np.minimum(values, _LARGEST) for name, values in features.items()}
