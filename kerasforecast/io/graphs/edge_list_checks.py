"""What looks like a list of edges and is not: headings, a matrix, counts, relations, rounded ids."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.sources.sheet import as_text, is_blank
from kerasforecast.io.tables.table import Table

_SAMPLE = 10_000  # rows


def check_first_row(table: Table, ids: np.ndarray, ends: np.ndarray) -> None:
    """Refuse a table with no header that could as well be something other than a list of edges."""
    cells = np.append(ids, "")[ends[:1000]]
    is_square = len(table.names) == len(table) > 2
    if not cells[0, 0] or (is_square and all(_is_matrix_column(table, name) for name in table.names)):
        raise InputError(
            f"{table.name} looks like a matrix, or a table saved with its row numbers. Give a row for each "
            "edge, and name its ends with --source and --target (and --header-row 1 for numbered headings)."
        )
    # Headings never come up again. They are words, or a pair such as user1, user2 or 0, 1 among other ids.
    stems = {cell.rstrip("0123456789") for cell in cells[0]}
    is_pair = len(stems) == 1 and not any(cell.startswith(*stems) for cell in cells[1:].ravel())
    words = is_pair or all(cell and not any(map(str.isdigit, cell)) for cell in cells[0])
    numbers = all(map(str.isdecimal, cells[0])) and not any(map(str.isdecimal, cells[1:].ravel()))
    if (words or numbers) and len(cells) > 1 and not np.isin(ends[1:], ends[0]).any():
        fix = "give --header-row 1" if numbers else "name them with --source and --target"
        raise InputError(
            f"{quoted(cells[0].tolist())} on {table.place(0)} could be headings or an edge. For headings, "
            f"{fix}. For an edge, give --source 1 --target 2."
        )


def _is_matrix_column(table: Table, name: str) -> bool:
    """Of zeros and ones, or of any numbers with 0 on the diagonal."""
    text = table.text(name)
    return {*text} <= {"0", "1"} or bool(re.fullmatch(r"0(\.0*)?(e\+00)?", text[table.names.index(name)]))


def check_trained_header(table: Table, names: list[str], ids: np.ndarray) -> None:
    """The row that held the training file's headings may hold an edge in this one."""
    if not set(names) & set(ids):
        return
    doubt = f"Took {quoted(names)} in {table.name} for headings, by the --header-row of training"
    are_ids = all(map(str.isdecimal, names)) and names not in (["0", "1"], ["1", "2"])
    if are_ids or table.preamble:
        raise InputError(f"{doubt}, but they name nodes.")
    table.note(f"{doubt}. If they are an edge, put a row of headings above it.")


def check_relations(table: Table) -> None:
    """In `ann likes bob`, or `1200 ann bob`, one of the first two columns holds what the others never do."""
    names = table.names[:3]
    if len(names) < 3 or is_blank(table.cells(names[0])[:1])[0]:  # a blank corner is over row numbers
        return
    rows = np.arange(0, len(table), len(table) // _SAMPLE + 1)
    found = [set(as_text(table.cells(name).take(rows)).to_pylist()) - {""} for name in names]
    for relation, end in ((1, 0), (0, 1)):
        few, nodes, third = found[relation], found[end], found[2]
        is_apart = 2 * len(few & (nodes | third)) < len(few)
        is_named = table.kind(names[2]) == "text" and len(few) < len(third)
        are_ends = len(nodes & third) > max(len(nodes | third) / 2, 5)
        if is_apart and (len(few) <= len(nodes & third) or is_named or are_ends):
            raise InputError(
                f"Column {relation + 1} of {table.name}, with {quoted(sorted(few), 3)}, looks like a kind of "
                f"edge, or its time, and not a node. If so, give --source {end + 1} --target 3. If not, give "
                "--source 1 --target 2."
            )


def count_rows(table: Table, ids: np.ndarray, ends: np.ndarray, named: bool) -> int:
    """How many rows at the top count the nodes and the edges. `named` takes a doubtful row for an edge."""
    rows = 1 + int(len(ends) > 2 and (ends[:2, 1] < 0).all())
    top = [cell for name in table.names for cell in as_text(table.cells(name)[:rows]).to_pylist() if cell]
    if len(ends) <= rows or not re.fullmatch(r"([0-9]{1,12},){1,3}", ",".join([*top, ""])):
        return 0
    counts = [int(cell) for cell in top]
    if len(counts) == 3 and counts[0] == counts[1]:  # a matrix's rows and columns
        del counts[0]
    used = np.bincount(ends[rows:].ravel() + 1, minlength=len(ids) + 1)[1:] > 0
    nodes, edges = int(used.sum()), len(ends) - rows
    if counts == [edges, nodes]:
        counts.reverse()
    if counts[0] < nodes and counts != [edges]:
        return 0
    if len(counts) > 1:
        highest = pd.to_numeric(pd.Series(ids[used]), errors="coerce").fillna(0).max()
        adds_up = edges in (counts[1], 2 * counts[1]) and highest <= counts[0]
        is_cut_short = counts[0] == nodes and counts[1] > max(nodes, highest)
        could_be_an_edge = rows == 1 and len(top) == len(table.names) and used[ends[0, 1]]
        if not adds_up or could_be_an_edge:
            if named or not (adds_up or is_cut_short):
                return 0
            raise InputError(
                f"{quoted(top)} on {table.place(0)} could count the nodes and the edges, or be an edge. If "
                "they are counts, delete the line. If not, give --source 1 --target 2."
            )
    table.note(f"Skipped the counts at the top of {table.name}: {quoted(top)}.", routine=True)
    return rows


def check_brackets(table: Table, ids: np.ndarray, ends: np.ndarray) -> None:
    """A program's printed lists and tuples are cut in two at their commas."""
    for cells in np.append(ids, "")[ends[:100]].T:
        if dicts := [cell for cell in cells if re.match(r"\{(\}|'.*':)", cell)]:
            raise InputError(f"{dicts[0]!r} in {table.name} is a dict, not an id. Give a row for each edge.")
        if all(sum(map(cell.count, "([{")) > sum(map(cell.count, ")]}")) for cell in cells):
            raise InputError(
                f"{quoted(cells[:2].tolist())} in {table.name} open brackets that they do not close, "
                "so they are no ids. Give a row for each edge, and quote ids that hold commas or spaces."
            )


def check_rounding(table: Table, names: list[str], ids: np.ndarray, ends: np.ndarray) -> None:
    """A spreadsheet keeps 15 digits of a number, and shows a long one as 1.23457E+17. A float keeps 16."""
    text = pa.array(ids, pa.string())
    rounded = matches(text, r"^\d([.,]\d{1,14})?[eE]\+(1[1-9]|[2-9]\d)$")
    long = matches(text, r"^\d{17,}$")
    is_cut = long.sum() > 4 and matches(text.filter(long), r"^\d{15}0+$").all()
    for name, column in zip(names, ends.T, strict=True):
        is_float = isinstance(cells := table.cells(name), np.ndarray) and cells.dtype.kind == "f"
        if (bad := np.append(rounded | (long & (is_cut or is_float)), False)[column]).any():
            raise InputError(
                f"{table.describe(name, int(bad.argmax()))} is an id that has been rounded, as spreadsheets "
                "do to long numbers, so different nodes may have become one. Export the ids again, as text."
            )
