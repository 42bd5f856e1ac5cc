"""The arrays that a trained model takes: a padded batch of graphs, with their counts."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.influence.data import Networks
from kerasforecast.training.protocol import Arrays, Port

OPERATORS = ("first_order", "second_order")


def feature_matrix(data: Networks, columns: Sequence[str], noise: Sequence[float] | None) -> np.ndarray:
    values = [noise if name == "noise" else data.feature(name) for name in columns]
    return np.column_stack(values).astype(np.float32)  # type: ignore[arg-type]


def make_request(data: Networks, features: np.ndarray, inputs: Collection[str]) -> Arrays:
    """`inputs` are the names of the model's inputs, which tell what operators it needs."""
    sizes = [len(network.graph) for network in data.members]
    request = {"features": _padded(np.split(features, np.cumsum(sizes)[:-1])), "node_count": _counts(sizes)}
    request["edges"], request["edge_count"] = _entries([network.edges for network in data.members])
    for name in OPERATORS:
        if f"{name}_edges" in inputs:
            matrices = [getattr(network, name) for network in data.members]
            request[f"{name}_edges"], request[f"{name}_count"] = _entries(matrices)
            request[f"{name}_weights"] = _padded([matrix.data for matrix in matrices])
    return request


def describe_ports(columns: Sequence[str], inputs: Collection[str], meaning: str) -> dict[str, Port]:
    pair = ("source", "target")
    ports = {
        "features": Port("Each node's features, unscaled.", columns, axes=("nodes", "features")),
        "node_count": Port("How many rows of features are real; the rest are padding."),
        "edges": Port(
            "Distinct edges, without self-loops. Nodes count from 0.", pair, axes=("edges", "ends")
        ),
        "edge_count": Port("How many rows of edges are real."),
        "predicted": Port(f"Each node's {meaning}; 0 for padding.", axes=("nodes",)),
        "predicted_count": Port("How many values of predicted are real."),
    }
    for name in OPERATORS:
        if f"{name}_edges" in inputs:
            what, axis = f"DiGCN's {name.replace('_', '-')} operator", f"{name}_entries"
            ports[f"{name}_edges"] = Port(f"Where {what} is not 0.", ("row", "column"), axes=(axis, "ends"))
            ports[f"{name}_weights"] = Port(f"The values of {what} there.", axes=(axis,))
            ports[f"{name}_count"] = Port(f"How many entries of {what} are real.")
    return ports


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
