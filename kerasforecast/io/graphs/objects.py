"""Graphs held by igraph, networkx or SciPy."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array

from kerasforecast.core.notes import Notes
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.edge_values import EdgeValues, from_attributes
from kerasforecast.io.graphs.graph import Listing, best_ids
from kerasforecast.limits import check_limit


def from_igraph(graph: Any) -> Listing:
    notes = Notes()
    names = {"name": list(map(_whole, graph.vs["name"]))} if "name" in graph.vs.attributes() else {}
    ids = best_ids(range(graph.vcount()), names, notes)
    ends = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2)
    values = from_attributes({column: graph.es[column] for column in graph.es.attributes()})
    return Listing("the graph", ids, ends[:, 0], ends[:, 1], values, graph.is_directed(), notes)


def from_networkx(graph: Any) -> Listing:
    number = {node: position for position, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = np.array([(number[source], number[target]) for source, target, _ in edges], np.int64).reshape(
        -1, 2
    )
    columns = {column: None for *_, about in edges for column in about}
    attributes = {str(column): [about.get(column) for *_, about in edges] for column in columns}
    return Listing(
        "the graph",
        list(number),
        ends[:, 0],
        ends[:, 1],
        from_attributes(attributes),
        graph.is_directed(),
        Notes(),
    )


def from_matrix(matrix: Any, name: str, first_id: int = 0) -> Listing:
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
    values = EdgeValues({"weight": lambda: entries.data[kept].astype(float)})
    ids = range(first_id, first_id + matrix.shape[0])
    return Listing(name, ids, entries.row[kept], entries.col[kept], values, True, Notes())


def _whole(value: Any) -> Any:
    """igraph keeps all numbers as floats."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
