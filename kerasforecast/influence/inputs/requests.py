"""The arrays that a trained model takes: a padded batch of graphs, with their counts."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.protocol import Arrays
from kerasforecast.influence.data import FeaturedGraph, GraphSet
from kerasforecast.influence.inputs.attributes import Encoding, attribute_features, weight_features

OPERATORS = ("first_order", "second_order")


def given_features(network: FeaturedGraph, encoding: Encoding, weights: bool) -> dict[str, np.ndarray]:
    """Those that come from weights and attributes, and not from the graph's shape."""
    return (weight_features(network.graph) if weights else {}) | attribute_features(encoding, network.graph)


def feature_matrix(
    data: GraphSet, columns: Sequence[str], noise: Sequence[float] | None, encoding: Encoding, weights: bool
) -> np.ndarray:
    parts = []
    for network in data.members:
        given = {"noise": noise, **given_features(network, encoding, weights)}
        values: list[Any] = [given[name] if name in given else network.feature(name) for name in columns]
        parts.append(np.column_stack(values).astype(np.float32))
    return np.concatenate(parts)


def make_request(data: GraphSet, by_node: Arrays, operators: Collection[str]) -> Arrays:
    """`by_node` holds the inputs that have a row for each node, with the graphs one after another."""
    sizes = [len(network.graph) for network in data.members]
    request = {name: _padded(np.split(rows, np.cumsum(sizes)[:-1])) for name, rows in by_node.items()}
    request["node_count"] = _counts(sizes)
    request["edges"], request["edge_count"] = _entries([network.edges for network in data.members])
    for name in operators:
        matrices = [getattr(network, name) for network in data.members]
        request[f"{name}_edges"], request[f"{name}_count"] = _entries(matrices)
        request[f"{name}_weights"] = _padded([matrix.data for matrix in matrices])
    return request


def _entries(matrices: list[csr_array]) -> tuple[np.ndarray, np.ndarray]:
    pairs = [np.column_stack(matrix.tocoo().coords).astype(np.int32) for matrix in matrices]
    return _padded(pairs), _counts([len(rows) for rows in pairs])


def _counts(sizes: list[int]) -> np.ndarray:
    return np.array(sizes, np.int32)


def _padded(arrays: list[np.ndarray]) -> np.ndarray:
    batch = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), arrays[0].dtype)
    for row, array in zip(batch, arrays, strict=True):
        row[: len(array)] = array
    return batch
