"""Tables with a row for each edge: SNAP and KONECT lists, CSV, workbooks and DataFrames."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.wording import counted, key, one_spelling, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs import edge_list_checks as checks
from kerasforecast.io.graphs.edge_values import EdgeValues
from kerasforecast.io.graphs.graph import Listing
from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.sources.header_detection import is_footer
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.table import Table, read_table

_SOURCE = re.compile(r"(source|src|from|origin|sender)(node)?(id)?")
_TARGET = re.compile(r"(target|dst|dest|destination|to|receiver|recipient)(node)?(id)?")
_DIRECTIONS = {
    "type": {"directed": 1, "undirected": 0, "mutual": 0},
    "directed": {"true": 1, "yes": 1, "1": 1, "false": 0, "no": 0, "0": 0},
}
_NO_END = ("weight", "probability", "label", "value")  # headings
_NO_ID = r"^([-=+:]{3,}|\(\d+ rows?( affected)?\)|)$"  # a printed table's rules and foot, or a blank


def read_edge_list(source: Any, options: GraphOptions) -> Listing:
    given = [str(name) for name in (options.source, options.target) if name is not None]
    by_name = any(not name.isdecimal() for name in given) and not _has_numbered_columns(source)
    table = read_table(source, options, header=True if by_name or options.header_row else None)
    if len(table) < 100 and all(re.match(r"[#%](?!\w)", cell) for cell in table.text(table.names[0])):
        raise InputError(f"{table.name} has comments but no edges.")
    directed = _is_directed(table)
    names = _end_columns(table, options)
    ids, ends = _numbered(table, names)
    is_file = not isinstance(source, pd.DataFrame)
    checks.check_brackets(table, ids, ends)
    checks.check_rounding(table, names, ids, ends)
    if is_file and not table.has_header and directed is None:
        counts = checks.count_rows(table, ids, ends, bool(given))
        ends[:counts] = -1
        if not given:
            checks.check_relations(table)
        if not given and not counts:
            checks.check_first_row(table, ids, ends)
    if is_file and table.has_header and "header_row" in options.from_training:
        checks.check_trained_header(table, names, ids)
    if len(ends) > 1 and (ends[-1] < 0).any() and is_footer(np.append(ids, "")[ends[-1]].tolist(), 1):
        ends[-1] = -1  # a line of totals names no node

    rows = np.flatnonzero((ends >= 0).all(axis=1))
    if len(half := np.flatnonzero((ends[:, 0] < 0) != (ends[:, 1] < 0))):
        table.note(
            f"{counted(len(half), 'row')} with a blank end added no edge, first on "
            f"{table.place(int(half[0]))}. A node that is named there is kept."
        )
    if re.match(r"%\s*a?sym\s+dynamic", _first_comment(table)) and len(table.names) > 2:
        rows, values = _still_there(table, ends, rows, bool(directed)), EdgeValues()
    else:
        values = _values(table, names, rows)
    used = np.bincount(ends.ravel() + 1, minlength=len(ids) + 1)[1:] > 0
    ids, ends = ids[used], (np.cumsum(used) - 1)[ends[rows]]
    if all(_holds_numbers(source, table, name) for name in names):
        ids = pd.to_numeric(ids)
    directed = directed[rows] if isinstance(directed, np.ndarray) else directed
    return Listing(table.name, ids.tolist(), ends[:, 0], ends[:, 1], values, directed, table.notes)


def _numbered(table: Table, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ids, and for each row the positions of its two among them, or -1 for a blank."""
    columns = [as_text(table.cells(name)) for name in names]
    # A column with a blank is often saved as 2.0 beside the other column's 2.
    if any(matches(column[:100], r"^\d+$").any() for column in columns):
        for side, column in enumerate(columns):
            if all(matches(part, r"^(-?\d+\.0)?$").all() for part in (column[:100], column)):
                columns[side] = pc.replace_substring(column, ".0", "")
    encoded = pa.concat_arrays(columns).dictionary_encode()
    spelled = np.array(one_spelling(encoded.dictionary.to_pylist()), object)
    same, ids = pd.factorize(np.where(matches(encoded.dictionary, _NO_ID), np.nan, spelled))
    return ids, same[encoded.indices.to_numpy()].reshape(2, -1).T


def _still_there(table: Table, ends: np.ndarray, rows: np.ndarray, directed: bool) -> np.ndarray:
    """KONECT's dynamic files add an edge with +1, and remove it with -1. A fourth column gives the time."""
    if len(table.names) > 3:
        rows = rows[np.argsort(table.numbers(table.names[3])[rows], kind="stable")]
    pairs = pd.DataFrame(ends[rows] if directed else np.sort(ends[rows]))
    last = rows[~pairs.duplicated(keep="last").to_numpy()]
    kept = last[~(table.numbers(table.names[2], strict=True)[last] < 0)]
    table.note(f"Read the graph as it ends, without {counted(len(last) - len(kept), 'removed edge')}.", True)
    return kept


def _has_numbered_columns(source: Any) -> bool:
    return isinstance(source, pd.DataFrame) and isinstance(source.columns, pd.RangeIndex)


def _holds_numbers(source: Any, table: Table, name: str) -> bool:
    """Ids from a typed column come back as numbers. Those from text stay text."""
    nullable = isinstance(source, pd.DataFrame) and name in source and source[name].dtype.kind in "iu"
    return nullable or isinstance(table.cells(name), np.ndarray)


def _first_comment(table: Table) -> str:
    return table.preamble[0] if table.preamble else ""


def _is_directed(table: Table) -> bool | np.ndarray | None:
    """KONECT and SNAP say so in their first comment, and Gephi in a column. None if nothing says."""
    first = _first_comment(table)
    if re.match(r"%\s*bip\b", first):
        raise InputError(
            f"{table.name} is bipartite: its two columns number different nodes. Give one side other ids."
        )
    for name, words in _DIRECTIONS.items():
        if table.has(name):
            cells = as_text(table.cells(name)).dictionary_encode()
            kinds = cells.dictionary.to_pylist()
            said = np.array([words.get(key(word), np.nan) if word else 1 for word in kinds])
            said = said[cells.indices.to_numpy()]
            if np.isnan(said).any() and any(key(word).endswith("directed") for word in kinds):
                place = table.describe(table.find(name), int(np.isnan(said).argmax()))
                raise InputError(f"{place} should say whether its edge is directed, as the other rows do.")
            if not np.isnan(said).any() and any(kinds):
                return said == 1
    found = re.match(r"%\s*(a)?sym\b|#\s*(?:Undirected|(D)irected) graph", first)
    return any(found.groups()) if found else None


def _end_columns(table: Table, options: GraphOptions) -> list[str]:
    if len(table.names) < 2:
        raise InputError(
            f"{table.name} has one column, and an edge list needs a source and a target. "
            "If it has more, give its --separator."
        )
    source = _column(table, options.source, _SOURCE)
    target = _column(table, options.target, _TARGET)
    if not (source and target):
        rest = [name for name in table.names[:2] if name not in (source, target)]
        by_position = len(table.names) == 2 or not (table.has_header or source or target)
        if not by_position or any(map(table.has, _NO_END)):
            raise InputError(
                f"Name the columns that hold the ends of the edges in {table.name} with --source and "
                f"--target. Its columns are {quoted(table.names, 20)}."
            )
        source, target = source or rest[0], target or rest[-1]
        note = f"Read edges from column {source!r} to column {target!r}. --source and --target change that."
        is_konect = any(line.startswith("%") for line in table.preamble)
        table.note(note, routine=is_konect or table.names == ["1", "2"])
    elif [source, target] != table.names[:2] and str(options.source).isdecimal():
        # A run remembers these numbers, and the next file's columns may lie elsewhere.
        table.note(f"Read edges from column {source!r} to column {target!r}, as --source and --target say.")
    if source == target:
        raise InputError(f"The source and the target are both column {source!r} of {table.name}.")
    return [source, target]


def _column(table: Table, name: Any, usual: re.Pattern[str]) -> str | None:
    if name is not None:
        return _find(table, name)
    found = [column for column in table.names if usual.fullmatch(key(column))]
    return found[0] if len(found) == 1 else None


def _find(table: Table, name: Any) -> str:
    """A column by its name or, failing that, its number from 1."""
    if isinstance(name, int) and not table.has_header and table.name == "the table":
        return table.find(str(name + 1))  # a DataFrame's own labels, which count from 0
    if not table.has(str(name)) and str(name).isdecimal() and 1 <= int(name) <= len(table.names):
        return table.names[int(name) - 1]
    return table.find(str(name))


def _values(table: Table, ends: list[str], rows: np.ndarray) -> EdgeValues:
    """Without a header, the third column is the weight."""

    def numbers(name: str) -> np.ndarray:
        return table.numbers(name, strict=True)[rows]

    names = [n for n in table.names if n not in ends and (key(n) == "weight" or table.kind(n) == "number")]
    aliases = {str(table.names.index(name) + 1): name for name in names}
    if not table.has_header and "3" in names:
        aliases["weight"] = "3"
    return EdgeValues(
        {name: partial(numbers, name) for name in names},
        lambda edge: table.place(int(rows[edge])).removesuffix(f" of {table.name}"),
        aliases,
    )
