"""A table of what is known about each node: numbers, labels and blanks."""

from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import Format
from kerasforecast.core.wording import counted, key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.graph import Attribute, Graph
from kerasforecast.io.tables.table import Table, read_table

_ID_HEADINGS = ("node", "nodeid", "id", "vertex", "name")


def read_nodes(
    source: Any, graph: Graph, format: Format, labels: np.ndarray | None = None
) -> tuple[dict[str, Attribute], Notes]:
    """Each column but the ids, in the order of the graph's nodes, and notes. A node with no row is blank."""
    table = read_table(source, format)
    id_column = _id_column(table, graph)
    ids = table.text(id_column)
    positions = graph.find(ids)
    rows = np.full(len(graph), -1)
    rows[positions[positions >= 0]] = np.flatnonzero(positions >= 0)
    strangers, absent = ids[(positions < 0) & (ids != "")].tolist(), int((rows < 0).sum())
    if absent == len(graph) or min(len(strangers), absent) > (rows >= 0).sum():
        raise InputError(
            f"Most ids in column {id_column!r} of {table.name} are not nodes of {graph.name}. Ids must "
            f"match as typed. These look like {quoted((strangers or [''])[:3])}, and the graph's like "
            f"{quoted(graph.names[:3].tolist())}."
        )
    if strangers:
        table.note(f"Left out the rows of {table.name} that are not nodes of the graph: {quoted(strangers)}.")
    if absent:
        table.note(f"{table.name} has no row for {counted(absent, 'node')}, whose attributes are blank.")

    attributes = {}
    for name in table.names:
        text = table.text(name)
        if len(clashes := np.flatnonzero((positions >= 0) & (text != text[rows[positions]]))):
            raise InputError(
                f"{table.describe(id_column, int(clashes[0]))} has another row, with another {name!r}. "
                "Keep one row a node."
            )
        if name != id_column:
            is_numeric = table.kind(name) in ("number", "empty")
            numbers = np.append(table.numbers(name), np.nan)[rows] if is_numeric else None
            if _are_the_labels(numbers, labels):
                table.note(
                    f"Left out {name!r} of {table.name}: it holds the labels, which are to be predicted."
                )
            else:
                attributes[name] = Attribute(np.append(text, "")[rows], numbers)
    if len(table.names) < 2:
        raise InputError(f"{table.name} has ids but no other columns. Add some, or leave out --nodes.")
    return attributes, table.notes


def _are_the_labels(numbers: np.ndarray | None, labels: np.ndarray | None) -> bool:
    if numbers is None or labels is None:
        return False
    both = ~np.isnan(numbers + labels)
    return len(np.unique(labels[both])) > 1 and np.allclose(numbers[both], labels[both], rtol=1e-4, atol=0)


def _id_column(table: Table, graph: Graph) -> str:
    """The column that names the most nodes, among those headed as ids if any of them names most."""

    def named(column: str) -> int:
        return int(pd.Index(pd.unique(table.text(column))).isin(graph.names).sum())

    headed = [name for heading in _ID_HEADINGS for name in table.names if key(name) == heading]
    best = max(headed or table.names, key=named)
    return best if 2 * named(best) > min(len(graph), len(table)) else max([best, table.names[0]], key=named)
