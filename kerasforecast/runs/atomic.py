"""Writes that a kill or a full disk cannot leave half done, and CSV that a spreadsheet keeps as text."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

UNIQUE = "[0-9a-f]" * 8  # matches the random part of a scratch name
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of the file `path` if the block succeeds."""
    path = Path(path)
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    for leftover in path.parent.glob(f".{UNIQUE}-{glob.escape(path.name)}"):  # of a write that was killed
        leftover.unlink(missing_ok=True)
    try:
        yield scratch
        sync(scratch)
        if path.exists():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Some file systems report a full disk only when the data is flushed."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """As Parquet if the file's name says so, and otherwise as CSV."""
    if path.suffix.lower() != ".parquet":
        return write_csv(path, table)
    mixed = dict.fromkeys(table.select_dtypes("object", exclude="str"), "str")  # such as numbers among ids
    with replacing(path) as scratch:
        return table.astype(mixed).to_parquet(scratch, index=False)


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table = table.copy(deep=False)
    for name in table.select_dtypes(["object", "str", "category"]):
        table[name] = table[name].astype("category").map(_as_text, na_action="ignore")
    # pandas leaves the time off a column that is all midnights, which would not match the column beside it.
    stamps = table.select_dtypes("datetime")
    midnights = [name for name in stamps if pd.DatetimeIndex(stamps[name]).is_normalized]
    for name in midnights if len(midnights) < stamps.shape[1] else ():
        table[name] = table[name].dt.strftime("%Y-%m-%d %H:%M:%S")
    with replacing(path) as scratch:
        table.rename(columns=_as_text).to_csv(scratch, index=False)


def from_spreadsheet(text: str) -> str:
    """Text as it was before `write_csv`."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def _as_text(value: object) -> object:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        is_number = value[0] in "+-" and value[1:].replace(".", "", 1).isdecimal()
        return value if is_number else f"'{value}"
    return value
