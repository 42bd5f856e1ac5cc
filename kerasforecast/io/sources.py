"""Opening whatever holds a table: a text file, a workbook, a Parquet file or a DataFrame."""

import datetime
import gzip
import io
import os
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook

from kerasforecast.errors import InputError
from kerasforecast.io.delimited import read_delimited
from kerasforecast.io.layout import HEAD_ROWS
from kerasforecast.io.options import Format
from kerasforecast.io.sheet import Cells, Sheet, check_size, settle_layout, tidy, trimmed
from kerasforecast.io.text_file import Opener
from kerasforecast.io.wording import Routine, key, quoted
from kerasforecast.limits import check_limit


def read_sheet(source: Any, format: Format, header: bool | None) -> Sheet:
    if isinstance(source, pd.Series):
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "the table", header)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a file's path or a pandas DataFrame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    try:
        open_file = _opener(path)
        with open_file() as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return _read_parquet(open_file, path.name, header)
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return _read_workbook(open_file, path.name, format, header)
        return read_delimited(open_file, path.name, format, header)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name the file or files in it.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}. Save it again as CSV, xlsx or Parquet.") from None


def _opener(path: Path) -> Opener:
    """A file is read more than once, so what comes down a pipe is kept."""
    piped = None if path.is_file() else path.read_bytes()

    def raw() -> BinaryIO:
        return path.open("rb") if piped is None else io.BytesIO(piped)

    with raw() as file:
        if file.read(2) != b"\x1f\x8b":
            return raw
    return lambda: cast(BinaryIO, gzip.open(path if piped is None else raw()))


def _read_parquet(open_file: Opener, name: str, header: bool | None) -> Sheet:
    import pyarrow.parquet

    with open_file() as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        check_size(parquet.metadata.num_rows, parquet.metadata.num_columns, name)
        frame = parquet.read().to_pandas(split_blocks=True, self_destruct=True)
    return _from_frame(frame, name, header)


def _from_frame(frame: pd.DataFrame, name: str, header: bool | None) -> Sheet:
    check_size(len(frame), len(frame.columns), name)
    headings = [" ".join(map(str, h)) if isinstance(h, tuple) else str(h) for h in frame.columns]
    columns = [_from_pandas(values) for _, values in frame.items()]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        if index.name is None and not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
            continue
        heading = "time" if index.name is None else str(index.name)
        if heading not in headings:
            headings.insert(0, heading)
            columns.insert(0, _from_pandas(index))
    unnamed = header is False or (header is None and isinstance(frame.columns, pd.RangeIndex))
    return Sheet(name, None if unnamed else headings, columns, np.arange(len(frame)), lambda i: f"row {i}")


def _from_pandas(values: pd.Series | pd.Index) -> Cells:
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        return values.to_numpy(np.float64 if dtype.kind == "f" else None)
    if dtype.kind == "M":
        return pd.DatetimeIndex(values).as_unit("us")
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex(values).to_timestamp().as_unit("us")
    if isinstance(dtype, pd.StringDtype):
        return trimmed(pa.array(values.array))
    if dtype.kind == "m":
        return pd.TimedeltaIndex(values).total_seconds().to_numpy()
    if dtype.kind == "f":
        return values.to_numpy(np.float64, na_value=np.nan)
    if isinstance(dtype, pd.CategoricalDtype):
        labels = pa.array([*map(_cell_text, dtype.categories), ""])
        return labels.take(values.array.codes.astype(np.int64) % len(labels))
    return pa.array([_cell_text(value) for value in values.tolist()], pa.string())


def _cell_text(value: Any) -> str:
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, float):
        return (
            "" if np.isnan(value) else str(int(value) if value.is_integer() and abs(value) < 1e18 else value)
        )
    if isinstance(value, datetime.datetime | datetime.time) and value.microsecond in (1_000, 999_000):
        # Workbooks keep times as fractions of a day, which can land a hair off the second.
        stamp = pd.Timestamp(str(value)).round("s")
        return str(stamp.time() if isinstance(value, datetime.time) else stamp)
    return str(value).strip()


def _from_workbook(cells: tuple[Any, ...]) -> Cells:
    if all(type(cell) is float or cell == "" for cell in cells):
        return np.array([np.nan if cell == "" else cell for cell in cells], np.float64)
    return pa.array(map(_cell_text, cells), pa.string())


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


def _read_workbook(open_file: Opener, name: str, format: Format, header: bool | None) -> Sheet:
    with open_file() as file:
        content = file.read()
    _check_extent(content, name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = book.sheet_names
    wanted = [title for title in names if format.sheet is None or key(title) == key(str(format.sheet))]
    if not wanted:
        raise InputError(f"{name} has no sheet {format.sheet!r}. Its sheets are {quoted(names, 20)}.")
    pages = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted}
    # A sheet of one column beside a real table is a cover or a page of remarks.
    filled = [title for title, page in pages.items() if page.height > 1]
    filled = [title for title in filled if pages[title].width > 1] or filled
    if not filled:
        raise InputError(f"{name} has no rows of data{f' in sheet {wanted[0]!r}' if format.sheet else ''}.")
    if len(filled) > 1:
        raise InputError(f"{name} has tables in the sheets {quoted(filled, 20)}. Choose one with --sheet.")
    page = pages[filled[0]]
    check_size(page.height, page.width, name)
    rows, top = page.to_python(), page.start[0] + 1 if page.start else 1
    head = [[_cell_text(cell) for cell in row] for row in rows[: HEAD_ROWS + (format.header_row or 0)]]
    layout = settle_layout(head, header, None if format.header_row is None else format.header_row - top)
    columns = [_from_workbook(cells) for cells in zip(*rows[layout.start :], strict=True)]
    sheet = Sheet(name, None, columns, np.arange(layout.start, len(rows)), lambda i: f"row {i + top}")
    titles = head[: layout.start if layout.header is None else layout.header]
    sheet.preamble = [" ".join(filter(None, row)) for row in titles if any(row)]
    if len(names) > 1 and format.sheet is None:
        sheet.notes.append(Routine(f"Read the sheet {filled[0]!r} of {name}."))
    return tidy(sheet, head, layout, layout.units, header)
