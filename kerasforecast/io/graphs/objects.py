"""Graphs held by igraph, networkx or SciPy."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

import igraph
import numpy as np
import pandas as pd
from scipy.sparse import coo_array

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.graph import Listing
from kerasforecast.limits import check_limit


def from_igraph(
    graph: igraph.Graph, name: str, weight: str | None, id_attributes: Sequence[str] = ("name",)
) -> Listing:
    """Ids come from the first of `id_attributes` that tells all nodes apart, or else are positions."""
    ids, notes = list(range(graph.vcount())), Notes()
    for attribute in id_attributes:
        if attribute in graph.vs.attributes():
            values = [_whole(value) for value in graph.vs[attribute]]
            if len(set(values) - {None, ""}) == len(values):
                ids = values
                break
            notes.add(f"The nodes' {attribute!r} is blank or repeated for some, so it is not their id.")
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    attributes = {} if weight == "none" else {column: graph.es[column] for column in graph.es.attributes()}
    weights = _weights(attributes, weight, name)
    return Listing(name, ids, ends[:, 0], ends[:, 1], weights, graph.is_directed(), notes)


def from_networkx(graph: Any, weight: str | None) -> Listing:
    number = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = np.array([(number[source], number[target]) for source, target, _ in edges], np.int64).reshape(
        -1, 2
    )
    columns = {} if weight == "none" else {column: None for *_, about in edges for column in about}
    attributes = {str(column): [about.get(column) for *_, about in edges] for column in columns}
    weights = _weights(attributes, weight, "the graph")
    return Listing("the graph", list(number), ends[:, 0], ends[:, 1], weights, graph.is_directed(), Notes())


def from_matrix(matrix: Any, name: str, weight: str | None, first_id: int = 0) -> Listing:
    """A non-zero entry (i, j) is the edge i -> j."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"An adjacency matrix is square, but {name} has the shape {matrix.shape}.")
    check_limit("nodes", matrix.shape[0], name)
    entries = coo_array(matrix)
    kept = entries.data != 0
    if np.iscomplexobj(entries.data) or not np.isfinite(entries.data).all():
        raise InputError(
            f"{name} has entries that are not finite real numbers. Put 0 where there is no edge."
        )
    weights = None if weight == "none" else entries.data[kept].astype(float)
    ids = range(first_id, first_id + matrix.shape[0])
    return Listing(name, ids, entries.row[kept], entries.col[kept], weights, True, Notes())


def choose_weight(numeric: Sequence[str], wanted: str | None, where: str) -> str | None:
    """Which of the numeric columns holds the weights. Only one that says so is taken unasked."""
    if wanted == "none":
        return None
    found = [name for name in numeric if key(name) == key(wanted or "weight")]
    if found or not (wanted or numeric):
        return found[0] if found else None
    choices = f"Choose from {quoted(numeric, 20)} with --weight, or count" if numeric else "Count"
    raise InputError(
        f"The edges of {where} have no numeric {wanted or 'weight'!r}. "
        f"{choices} each edge as 1 with --weight none."
    )


def _weights(attributes: Mapping[str, list[Any]], wanted: str | None, where: str) -> np.ndarray | None:
    numeric = [
        name
        for name, values in attributes.items()
        if key(name) == key(wanted or "weight") or any(isinstance(value, Real) for value in values)
    ]
    name = choose_weight(numeric, wanted, where)
    if name is None:
        return None
    weights = pd.to_numeric(pd.Series(attributes[name], dtype=object), errors="coerce").to_numpy(float)
    if not np.isfinite(weights).all():
        raise InputError(
            f"Edge {np.isfinite(weights).argmin() + 1} of {where} has no number as its {name!r}. "
            "Fill it in, or count each edge as 1 with --weight none."
        )
    return weights


def _whole(value: Any) -> Any:
    """igraph keeps all numbers as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
