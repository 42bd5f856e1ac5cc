"""Tables in Excel workbooks."""

import io
import re
import zipfile
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from kerasforecast.core.options import Format
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.sources.frames import cell_text
from kerasforecast.io.sources.header_detection import HEAD_ROWS
from kerasforecast.io.sources.merged_cells import fill_body, join_headings, merges_of
from kerasforecast.io.sources.sheet import Cells, Sheet, check_size, settle_layout, tidy
from kerasforecast.io.sources.text_file import Opener
from kerasforecast.limits import check_limit


def read_workbook(open_file: Opener, name: str, format: Format, header: bool | None) -> list[Sheet]:
    with open_file() as file:
        content = file.read()
    _check_extent(content, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    has_merges = not content.startswith(b"mimetype", 30)  # OpenDocument's are not on offer
    asked = _asked_for(book, format, name)
    titles = asked or _titles(book, shown=True)
    pages = [book.get_sheet_by_name(title, load_merged_cells=has_merges) for title in titles]
    if len(asked) > 1:
        return [_read_page(page, f"{name} ({page.name})", format, header, has_merges) for page in pages]
    page = _only_table(pages, book.sheet_names, name)
    sheet = _read_page(page, name, format, header, has_merges)
    if len(titles) > 1:
        sheet.notes.add(f"Read the sheet {page.name!r} of {name}.", routine=True)
    return [sheet]


def _read_page(
    page: CalamineSheet, name: str, format: Format, header: bool | None, has_merges: bool
) -> Sheet:
    check_size(page.height, page.width, name)
    rows, top = page.to_python(), page.start[0] + 1 if page.start else 1
    head = [[cell_text(cell) for cell in row] for row in rows[: HEAD_ROWS + (format.header_row or 0)]]
    layout = settle_layout(head, header, None if format.header_row is None else format.header_row - top)

    merges = list(merges_of(page)) if has_merges else []
    if layout.header is not None:
        head[layout.header], layout = join_headings(head, layout, merges)
    headings = [] if layout.header is None else head[layout.header]
    repeated = fill_body(rows, [merge for merge in merges if merge.rows[0] >= layout.start], headings)

    columns = [_typed(cells) for cells in zip(*rows[layout.start :], strict=True)]
    sheet = Sheet(name, None, columns, np.arange(layout.start, len(rows)), lambda i: f"row {i + top}")
    sheet.merged = {column: f"row {row + top} of {name}" for column, row in repeated.items()}
    above = head[: layout.start if layout.header is None else layout.header]
    sheet.preamble = [" ".join(filter(None, row)) for row in above if any(row)]
    return tidy(sheet, head, layout, layout.units, header)


def _titles(book: CalamineWorkbook, shown: bool) -> list[str]:
    pages = [page for page in book.sheets_metadata if page.typ == SheetTypeEnum.WorkSheet]
    return [page.name for page in pages if not shown or page.visible == SheetVisibleEnum.Visible]


def _asked_for(book: CalamineWorkbook, format: Format, name: str) -> list[str]:
    """Hidden or not. A slash parts several, as no sheet's name may hold one."""
    titles, found = _titles(book, shown=False), []
    for wanted in [] if format.sheet is None else str(format.sheet).split("/"):
        fitting = [wanted] if wanted in titles else [title for title in titles if key(title) == key(wanted)]
        if not fitting and "sheet" not in format.from_training:
            raise InputError(
                f"{name} has no sheet {wanted!r}. Its sheets are {quoted(_titles(book, True), 20)}."
            )
        found += fitting[:1]
    return list(dict.fromkeys(found))


def _only_table(pages: list[CalamineSheet], every_title: list[str], name: str) -> CalamineSheet:
    # A sheet of one column beside a real table is a cover or a page of remarks.
    filled = [page for page in pages if page.height > 1]
    filled = [page for page in filled if page.width > 1] or filled
    if not filled:
        tried = [page.name for page in pages]
        others = [title for title in every_title if title not in tried]
        hint = f" --sheet chooses another, hidden or not: {quoted(others)}." if others else ""
        raise InputError(f"{name} has no rows of data in sheet {quoted(tried)}.{hint}")
    if len(filled) > 1:
        titles = quoted([page.name for page in filled], 20)
        raise InputError(
            f"{name} has tables in the sheets {titles}. Choose one with --sheet, or several, as in "
            f"--sheet '{filled[0].name}/{filled[1].name}'."
        )
    return filled[0]


def _typed(cells: tuple[Any, ...]) -> Cells:
    if all(type(cell) is float or cell == "" for cell in cells):
        return np.array([np.nan if cell == "" else cell for cell in cells], np.float64)
    return pa.array(map(cell_text, cells), pa.string())


def _check_extent(content: bytes, name: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner could exhaust the memory."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not re.search(r"(?m)^(xl/|mimetype$)", "\n".join(archive.namelist())):
            raise InputError(f"{name} is a zip archive, not a workbook. Unpack it, and name the files in it.")
        for member in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            with archive.open(member) as page:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', page.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                where = f"A sheet of {name}, used as far as {(corner[1] + corner[2]).decode()},"
                check_limit("cells", width * int(corner[2]), where)
