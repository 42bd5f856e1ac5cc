"""Opening whatever holds a table: a text file, a workbook, a Parquet file or a DataFrame."""

import gzip
import io
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO, cast

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.io.sources.delimited import read_delimited
from kerasforecast.io.sources.frames import read_frame, read_parquet
from kerasforecast.io.sources.sheet import Sheet
from kerasforecast.io.sources.text_file import Opener
from kerasforecast.io.sources.workbooks import read_workbook

# A file's first record, and its length. Instruments' software still writes these formats.
_EXCEL_2_TO_4 = [bytes([9, version, length, 0]) for version in (0, 2, 4) for length in (4, 6, 8)]


def read_source(source: Any, format: Format, header: bool | None) -> list[Sheet]:
    """One sheet, unless several of a workbook are asked for."""
    if isinstance(source, pd.Series):
        source = source.to_frame()
    if isinstance(source, pd.DataFrame):
        return [read_frame(source, "the table", header)]
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a file's path or a pandas DataFrame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    try:
        open_file = opener(path)
        with open_file() as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return [read_parquet(open_file, path.name, header)]
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return read_workbook(open_file, path.name, format, header)
        if magic in _EXCEL_2_TO_4:
            raise InputError(
                f"{path} is an Excel file from before Excel 5 (1993), which is too old to read. "
                "Open it in a spreadsheet program, and save it as xlsx or CSV."
            )
        return [read_delimited(open_file, path.name, format, header)]
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name the file or files in it.") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}. Save it again as CSV, xlsx or Parquet.") from None


def opener(path: Path) -> Opener:
    """A file is read more than once, so what comes down a pipe is kept."""
    piped = None if path.is_file() else path.read_bytes()

    def raw() -> BinaryIO:
        return path.open("rb") if piped is None else io.BytesIO(piped)

    with raw() as file:
        if file.read(2) != b"\x1f\x8b":
            return raw
    return lambda: cast(BinaryIO, gzip.open(path if piped is None else raw()))
