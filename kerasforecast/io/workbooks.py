"""Tables in Excel workbooks."""

import io
import re
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook

from kerasforecast.errors import InputError
from kerasforecast.io.frames import cell_text
from kerasforecast.io.layout import HEAD_ROWS
from kerasforecast.io.options import Format
from kerasforecast.io.remembered import Remembered
from kerasforecast.io.sheet import Cells, Sheet, check_size, settle_layout, tidy
from kerasforecast.io.text_file import Opener
from kerasforecast.io.wording import Routine, key, quoted
from kerasforecast.limits import check_limit


def read_workbook(open_file: Opener, name: str, format: Format, header: bool | None) -> Sheet:
    with open_file() as file:
        content = file.read()
    _check_extent(content, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    wanted = [title for title in names if format.sheet is None or key(title) == key(str(format.sheet))]
    if not wanted and isinstance(format.sheet, Remembered):
        wanted = names
    if not wanted:
        raise InputError(f"{name} has no sheet {format.sheet!r}. Its sheets are {quoted(names, 20)}.")
    pages = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted}
    # A sheet of one column beside a real table is a cover or a page of remarks.
    filled = [title for title, page in pages.items() if page.height > 1]
    filled = [title for title in filled if pages[title].width > 1] or filled
    if not filled:
        raise InputError(
            f"{name} has no rows of data{f' in sheet {wanted[0]!r}' if wanted != names else ''}."
        )
    if len(filled) > 1:
        raise InputError(f"{name} has tables in the sheets {quoted(filled, 20)}. Choose one with --sheet.")
    page = pages[filled[0]]
    check_size(page.height, page.width, name)
    rows, top = page.to_python(), page.start[0] + 1 if page.start else 1
    head = [[cell_text(cell) for cell in row] for row in rows[: HEAD_ROWS + (format.header_row or 0)]]
    layout = settle_layout(head, header, None if format.header_row is None else format.header_row - top)
    columns = [_typed(cells) for cells in zip(*rows[layout.start :], strict=True)]
    sheet = Sheet(name, None, columns, np.arange(layout.start, len(rows)), lambda i: f"row {i + top}")
    titles = head[: layout.start if layout.header is None else layout.header]
    sheet.preamble = [" ".join(filter(None, row)) for row in titles if any(row)]
    if len(wanted) > 1:
        sheet.notes.append(Routine(f"Read the sheet {filled[0]!r} of {name}."))
    return tidy(sheet, head, layout, layout.units, header)


def _typed(cells: tuple[Any, ...]) -> Cells:
    if all(type(cell) is float or cell == "" for cell in cells):
        return np.array([np.nan if cell == "" else cell for cell in cells], np.float64)
    return pa.array(map(cell_text, cells), pa.string())


def _check_extent(content: bytes, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner could exhaust the memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(member) as page:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', page.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                where = f"A sheet of {name}, used as far as {(corner[1] + corner[2]).decode()},"
                check_limit("cells", width * int(corner[2]), where)
