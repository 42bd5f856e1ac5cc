"""Labels that need no simulation: a user's table, and weighted in-degree."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import Format
from kerasforecast.core.wording import counted, key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.graph import Graph
from kerasforecast.io.sources.header_detection import cell_kind
from kerasforecast.io.tables.table import Table, read_table

_LARGEST = 1e30  # predictions are 32-bit floats


def label_kind(labels: Any) -> str:
    """One of "sir", "strength" and "file"."""
    if labels is None:
        return "sir"
    if isinstance(labels, str) and labels.lower() in ("sir", "strength"):
        return labels.lower()
    if isinstance(labels, str | os.PathLike) and not Path(labels).expanduser().exists():
        raise InputError(f"--labels takes sir, strength or a file, and there is no file {labels}.")
    return "file"


def strength(graph: Graph) -> np.ndarray:
    return np.bincount(graph.edges[:, 1], graph.weights, len(graph))


def read_labels(source: Any, graph: Graph, format: Format) -> tuple[np.ndarray, Notes]:
    """Each node's value or NaN, and notes. Takes a path, a table, a Series or a dict."""
    if isinstance(source, Mapping | pd.Series):
        pairs = list(source.items())
        source = pd.DataFrame([(str(node), value) for node, value in pairs], columns=["node", "value"])
    table = read_table(source, format, header=None)
    if table.has_header and not isinstance(source, pd.DataFrame) and _is_a_label(table.names, graph):
        table = read_table(source, format, header=False)
    node_column, value_column = _columns(table)
    nodes, values = table.text(node_column), _values(table, value_column)
    given = np.flatnonzero(~np.isnan(values))
    if len(given) < len(values):
        table.note(f"Left out {counted(len(values) - len(given), 'row')} of {table.name} with no value.")
    if (huge := np.abs(values) > _LARGEST).any():
        raise InputError(f"{table.describe(value_column, int(huge.argmax()))} is too large for a label.")

    positions = graph.find(nodes[given])
    if len(unknown := given[positions < 0]):
        more = f", nor are {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        raise InputError(
            f"{table.describe(node_column, int(unknown[0]))} is not a node of {graph.name}{more}. Ids must "
            f"match as typed, and the graph's look like {quoted(graph.names[:3].tolist())}. "
            "Correct or remove those labels."
        )
    labels = np.full(len(graph), np.nan)
    labels[positions[::-1]] = values[given][::-1]
    if len(clashes := given[labels[positions] != values[given]]):
        raise InputError(
            f"{table.describe(node_column, int(clashes[0]))} already has another value. Keep one a node."
        )
    return labels, table.notes


def _values(table: Table, column: str) -> np.ndarray:
    """A blank or a word such as NA leaves a node unlabelled. Any other word is a mistake."""
    values = table.numbers(column)
    words = set(table.text(column)[np.isnan(values)])
    return table.numbers(column, strict=True) if any(map(cell_kind, words)) else values


def _is_a_label(row: list[str], graph: Graph) -> bool:
    return row[0] in graph.names and cell_kind(row[-1]) == "number"


def _columns(table: Table) -> tuple[str, str]:
    if table.has("node") and table.has("value"):
        return table.find("node"), table.find("value")
    if len(table.names) != 2:
        raise InputError(
            f"A table of labels has two columns, node and value, but {table.name} has "
            f"{quoted(table.names, 20)}. Remove the others, or give those two these headings."
        )
    first, second = table.names
    swapped = key(second) in ("node", "nodeid", "id", "name") or key(first) in ("value", "influence")
    return (second, first) if swapped else (first, second)
