"""One file's cells, by column, with nothing yet made of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.sources.header_detection import (
    HeaderPosition,
    cell_kind,
    find_layout,
    is_comment,
    is_footer,
)
from kerasforecast.limits import check_limit

# Text is an Arrow array, trimmed, with "" for a blank. Typed sources also give numbers and times.
type Cells = pa.Array | np.ndarray | pd.DatetimeIndex


@dataclass
class Sheet:
    name: str
    headings: list[str] | None
    columns: list[Cells]
    records: np.ndarray  # for each row, its position in the source
    locate: Callable[[int], str]  # from such a position to "line 12"
    separator: str | None = None  # None if the source has typed numbers
    preamble: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    # By column, the first place where a number in merged cells was repeated for each of their rows.
    merged: dict[int, str] = field(default_factory=dict)
    under: list[list[str]] = field(default_factory=list)  # the rows of units under the header
    above: list[str] = field(default_factory=list)  # the row directly over the header

    def keep(self, chosen: np.ndarray) -> None:
        if not chosen.all():
            self.records = self.records[chosen]
            for i, cells in enumerate(self.columns):  # one at a time, to hold a single copy
                self.columns[i] = cells.filter(chosen) if isinstance(cells, pa.Array) else cells[chosen]


def check_size(rows: int, columns: int, where: str) -> None:
    check_limit("columns", columns, where)
    check_limit("rows", rows, where)
    check_limit("cells", rows * columns, where)


def is_blank(cells: Cells) -> np.ndarray:
    if isinstance(cells, pa.Array):
        return pc.equal(cells, "").to_numpy(zero_copy_only=False)
    return pd.isna(cells)


def as_text(cells: Cells) -> pa.Array:
    if isinstance(cells, pd.DatetimeIndex):
        return pa.array(cells.astype(str).fillna(""), pa.string())
    if isinstance(cells, np.ndarray):
        text = pa.array(cells, from_pandas=True).cast(pa.string())
        if cells.dtype.kind == "f":  # Arrow would write a long id as 6.08e+11
            whole = (np.abs(cells) < 2**63) & (cells == np.floor(cells))
            text = pc.if_else(
                whole, pa.array(np.where(whole, cells, 0).astype(np.int64)).cast("string"), text
            )
        return text.fill_null("")
    return cells


def trimmed(text: pa.Array | pa.ChunkedArray) -> pa.Array:
    text = pc.utf8_trim_whitespace(text.cast(pa.string()).fill_null(""))
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def settle_layout(head: list[list[str]], header: bool | None, header_row: int | None) -> HeaderPosition:
    """`header_row` is the user's choice, as an index into `head`."""
    if header_row is None:
        return find_layout(head, header)
    if not 0 <= header_row < len(head):
        raise InputError("--header-row points at no row near the top of the file. Rows count from 1.")
    below = find_layout(head[header_row:], True)
    return HeaderPosition(
        header_row, header_row + 1, [header_row + i for i in below.units if below.header == 0]
    )


def tidy(
    sheet: Sheet, head: list[list[str]], layout: HeaderPosition, unit_records: list[int], header: bool | None
) -> Sheet:
    """Name the columns of a file's body, and take out the rows that are not data."""
    titles = [row for row in head[: layout.start if layout.header is None else layout.header] if any(row)]
    if any(not is_comment(row) for row in titles):
        sheet.notes.add(
            f"Skipped {counted(len(titles), 'title row')} at the top of {sheet.name}.", routine=True
        )
    wanted = ~np.isin(sheet.records, unit_records)
    sheet.above = head[layout.header - 1] if layout.header else []
    sheet.under = [head[row] for row in layout.units]
    if layout.units:
        units = [cell for cell in head[layout.units[0]] if cell]
        sheet.notes.add(
            f"Skipped a row of units under the header of {sheet.name}: {quoted(units, 3)}.", routine=True
        )
    if layout.header is not None:
        headings = head[layout.header] + [""] * len(sheet.columns)
        sheet.headings = [re.sub(r"^#\s+", "", headings[0]), *headings[1 : len(sheet.columns)]]
        for row in (layout.header, *layout.units):
            wanted &= ~_repeats(sheet, head[row])
    last = _last_rows(sheet) if header else []  # a bare list has no foot, but may have a node called Total
    remarks = []
    while last and is_footer(last[-1][1], len(sheet.columns)) and _stands_out(last[:-1], last[-1][1]):
        row, cells = last.pop()
        wanted[row] = False
        remarks.append(next(filter(None, cells)))
    if remarks:
        sheet.notes.add(f"Skipped the foot of {sheet.name}: {quoted(remarks[::-1], 3)}.", routine=True)
    sheet.keep(wanted)
    return sheet


def _repeats(sheet: Sheet, heading: list[str]) -> np.ndarray:
    """Exports that were joined end to end repeat their header."""
    same = np.ones(len(sheet.records), bool)
    for cells, name in zip(sheet.columns, heading, strict=False):
        if not isinstance(cells, pa.Array) or not same.any():
            return np.zeros_like(same)
        same &= pc.equal(pc.utf8_ltrim(cells, "\ufeff"), name).to_numpy(zero_copy_only=False)
    return same & any(cell_kind(name) == "text" for name in heading)


def _last_rows(sheet: Sheet) -> list[tuple[int, list[str]]]:
    start = max(len(sheet.records) - 20, 0)
    rows = zip(*(as_text(cells[start:]).to_pylist() for cells in sheet.columns), strict=True)
    return [(i, list(row)) for i, row in enumerate(rows, start) if any(row)]


def _stands_out(above: list[tuple[int, list[str]]], row: list[str]) -> bool:
    """Whether the row is no series' or node's: its word is new, and it lacks values that those above have."""
    word = next(filter(None, row))
    has_times = any(cell_kind(cell) == "time" for _, other in above for cell in other)
    could_be_a_name = word.lower() in ("min", "max", "mean", "count", "sum") and not has_times
    is_new = all(word not in other for _, other in above)
    return (
        is_new
        and not could_be_a_name
        and any(
            cell_kind(theirs) in ("number", "time") and cell_kind(ours) in ("text", "")
            for _, other in above
            for theirs, ours in zip(other, row, strict=True)
        )
    )
