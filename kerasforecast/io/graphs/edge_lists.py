"""Tables with a row for each edge: SNAP and KONECT lists, CSV, workbooks and DataFrames."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.wording import counted, key, one_spelling, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.edge_values import EdgeValues
from kerasforecast.io.graphs.graph import Listing
from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.io.sources.header_detection import is_footer
from kerasforecast.io.tables.table import Table, read_table

_SOURCE = re.compile(r"(source|src|from|origin|sender)(node)?(id)?")
_TARGET = re.compile(r"(target|dst|dest|destination|to|receiver|recipient)(node)?(id)?")


def read_edge_list(source: Any, options: GraphOptions) -> Listing:
    given = [str(name) for name in (options.source, options.target) if name is not None]
    by_name = any(not name.isdecimal() for name in given) and not _has_numbered_columns(source)
    table = read_table(source, options, header=True if by_name or options.header_row else None)
    if len(table) < 100 and all(re.match(r"[#%](?!\w)", cell) for cell in table.text(table.names[0])):
        raise InputError(f"{table.name} has comments but no edges.")
    directed = _is_directed(table)
    ends = _end_columns(table, options)
    cells = np.column_stack([table.text(name) for name in ends])
    if not table.has_header and not given and not isinstance(source, pd.DataFrame):
        _check_first_row(table, cells)
    if "header_row" in options.from_training and table.has_header and not isinstance(source, pd.DataFrame):
        _check_trained_header(table, ends, cells)
    _match_whole_numbers(cells)

    if len(cells) > 1 and not cells[-1].all() and is_footer(cells[-1].tolist(), 1):
        cells[-1] = ""  # a line of totals names no node
    numbers, ids = pd.factorize(np.where(cells == "", np.nan, cells).ravel())
    same, ids = pd.factorize(np.array(one_spelling(ids.tolist()), object))  # across the two columns
    numbers = np.append(same, -1)[numbers].reshape(-1, 2)
    whole = (numbers >= 0).all(axis=1)
    if not whole.all():
        table.note(
            f"{counted((~whole).sum(), 'row')} with a blank end added no edge, first on "
            f"{table.place(int(whole.argmin()))}. A node that is named there is kept."
        )
    values = _values(table, ends, np.flatnonzero(whole))
    if all(_holds_numbers(source, table, name) for name in ends):
        ids = pd.to_numeric(ids)
    return Listing(
        table.name, ids.tolist(), numbers[whole, 0], numbers[whole, 1], values, directed, table.notes
    )


def _has_numbered_columns(source: Any) -> bool:
    return isinstance(source, pd.DataFrame) and isinstance(source.columns, pd.RangeIndex)


def _holds_numbers(source: Any, table: Table, name: str) -> bool:
    """Ids from a typed column come back as numbers. Those from text stay text."""
    nullable = isinstance(source, pd.DataFrame) and name in source and source[name].dtype.kind in "iu"
    return nullable or isinstance(table.cells(name), np.ndarray)


def _is_directed(table: Table) -> bool:
    """KONECT and SNAP say so in their first comment, and Gephi in a column."""
    first = table.preamble[0] if table.preamble else ""
    if re.match(r"%\s*bip\b", first):
        raise InputError(
            f"{table.name} is bipartite: its two columns number different nodes. Give one side other ids."
        )
    if table.has("type") and {kind.lower() for kind in table.text("type")} == {"undirected"}:
        return False
    return not re.match(r"%\s*sym\b|#\s*Undirected graph", first)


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
        if not by_position or table.has("weight"):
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


def _match_whole_numbers(cells: np.ndarray) -> None:
    """A column with a blank is often saved as 2.0 beside the other column's 2."""
    for ends in cells.T:
        if next(filter(None, ends), "").endswith(".0"):
            text = pd.Series(ends, dtype=str)
            if text.str.fullmatch(r"(-?\d+\.0)?").all() and any(
                end.isdecimal() for end in cells[:100].ravel()
            ):
                ends[:] = text.str.removesuffix(".0")


def _check_first_row(table: Table, cells: np.ndarray) -> None:
    """Refuse a table with no header that could as well be something other than a list of edges."""
    is_square = len(table.names) == len(table) > 2
    if not cells[0, 0] or (is_square and all({*table.text(name)} <= {"0", "1"} for name in table.names)):
        raise InputError(
            f"{table.name} looks like a matrix, or a table saved with its row numbers. Give a row for each "
            "edge, and name its ends with --source and --target (and --header-row 1 for numbered headings)."
        )
    # Headings are words that never come up again, or a pair such as user1, user2 among ids of other forms.
    stems = {cell.rstrip("0123456789") for cell in cells[0]}
    is_pair = len(stems) == 1 and not any(cell.startswith(*stems) for cell in cells[1:1000].ravel())
    words = is_pair or all(cell and not any(map(str.isdigit, cell)) for cell in cells[0])
    if words and len(cells) > 1 and not any((cells[1:] == cell).any() for cell in cells[0]):
        raise InputError(
            f"{quoted(cells[0].tolist())} on {table.place(0)} could be headings or an edge. For headings, "
            "name them with --source and --target. For an edge, give --source 1 --target 2."
        )


def _check_trained_header(table: Table, ends: list[str], cells: np.ndarray) -> None:
    """The row that held the training file's headings may hold an edge in this one."""
    if not any((cells == name).any() for name in ends):
        return
    doubt = f"Took {quoted(ends)} in {table.name} for headings, by the --header-row of training"
    are_ids = all(map(str.isdecimal, ends)) and ends not in (["0", "1"], ["1", "2"])
    if are_ids or table.preamble:
        raise InputError(f"{doubt}, but they name nodes.")
    table.note(f"{doubt}. If they are an edge, put a row of headings above it.")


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
