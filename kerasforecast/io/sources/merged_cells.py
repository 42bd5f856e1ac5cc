"""Merged cells of a workbook, which keeps their value in the first of them alone."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from python_calamine import CalamineSheet

from kerasforecast.io.sources.frames import cell_text
from kerasforecast.io.sources.header_detection import HeaderPosition, cell_kind


class Merge(NamedTuple):
    rows: range
    columns: range


def merges_of(page: CalamineSheet) -> Iterator[Merge]:
    """Counted from the corner of the filled cells, and cut off where those end."""
    top, left = page.start or (0, 0)
    for first, last in page.merged_cell_ranges:
        rows = range(first[0] - top, min(last[0] - top + 1, page.height))
        columns = range(first[1] - left, min(last[1] - left + 1, page.width))
        if rows and columns and rows[0] >= 0 and columns[0] >= 0:
            yield Merge(rows, columns)


def join_headings(
    head: list[list[str]], layout: HeaderPosition, merges: list[Merge]
) -> tuple[list[str], HeaderPosition]:
    """A heading merged across columns names a group: 'Pump' over 'in' and 'out' gives 'Pump in'."""
    assert layout.header is not None
    row = layout.header
    headings, spread = list(head[row]), [list(cells) for cells in head]
    for rows, columns in merges:
        for i in range(rows.start, min(rows.stop, len(head))):
            spread[i][columns.start : columns.stop] = [head[rows[0]][columns[0]]] * len(columns)
        if row in rows:
            headings[columns[0]] = head[rows[0]][columns[0]]
    wide = [merge for merge in merges if len(merge.columns) > 1]

    # Where the lower row was taken for the header, the group is needed only to tell names apart.
    for rows, columns in wide:
        if rows[-1] == row - 1 and len(columns) < len(headings):
            for column in columns:
                if head[row][column] and head[row].count(head[row][column]) > 1:
                    headings[column] = f"{spread[row - 1][column]} {headings[column]}"

    last = max([row + (row + 1 in layout.units), *(rows[-1] for rows, _ in merges if row in rows)])
    groups = [
        columns
        for rows, columns in wide
        if rows[0] == row and any(any(cells[columns[1] : columns.stop]) for cells in head[row : last + 1])
    ]
    if not groups:
        return headings, layout
    for column in (column for columns in groups for column in columns):
        headings[column] = " ".join(dict.fromkeys(cells[column] for cells in spread[row : last + 1]))
    return headings, HeaderPosition(row, last + 1, [i for i in layout.units if i > last])


def fill_body(rows: list[list[Any]], merges: list[Merge], headings: list[str]) -> dict[int, int]:
    """Repeat values down their merged rows. Returns the first row that got a number so, by column."""
    repeated: dict[int, int] = {}
    for merge in merges:
        first, column = merge.rows[0], merge.columns[0]
        text = cell_text(rows[first][column])
        is_number = cell_kind(text) == "number"
        if is_number and any(headings[column + 1 : merge.columns.stop]):
            # It could be each column's or their sum. As a word, it is reported and counts as missing.
            rows[first][column] = f"{text}, merged across columns"
            continue
        for i in merge.rows[1:]:
            if any(cell != "" for cell in rows[i]):  # a merge may be there only to make a row taller
                rows[i][column] = rows[first][column]
                if is_number and text != "0":
                    repeated.setdefault(column, first)
    return repeated
