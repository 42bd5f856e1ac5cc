"""The arrays that a trained model takes: a padded batch of graphs, with their counts."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.protocol import Arrays
from kerasforecast.influence.data import GraphSet

OPERATORS = ("first_order", "second_order")


def feature_matrix(data: GraphSet, columns: Sequence[str], noise: Sequence[float] | None) -> np.ndarray:
    values = [noise if name == "noise" else data.feature(name) for name in columns]
    return np.column_stack(values).astype(np.float32)  # type: ignore[arg-type]


def make_request(data: GraphSet, features: np.ndarray, operators: Collection[str]) -> Arrays:
    sizes = [len(network.graph) for network in data.members]
    request = {"features": _padded(np.split(features, np.cumsum(sizes)[:-1])), "node_count": _counts(sizes)}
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
