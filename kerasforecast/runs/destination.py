"""Where results may go. Each check comes before the work, so that neither a file nor an hour is lost."""

import csv
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from kerasforecast.errors import InputError


def check_folder(
    path: Path, kind: str, is_own: Callable[[Path], bool], overwrite: bool, names: Iterable[str] = ("*",)
) -> None:
    """Refuse a folder that holds any of `names`, unless it is an earlier `kind` and may be overwritten."""
    if path.exists() and (not path.is_dir() or any(any(path.glob(name)) for name in names)):
        if not is_own(path):
            raise InputError(f"{path} exists and is not a kerasforecast {kind}. Choose another place.")
        if not overwrite:
            raise InputError(f"{path} already holds a {kind}. Choose another place, or use --overwrite.")
    check_writable(path)


def check_table(path: Path, columns: Sequence[str], inputs: Iterable[Any], overwrite: bool) -> None:
    """Refuse to write a table over one of the `inputs`, or over anything but an earlier output of its kind.

    That is known by its leading `columns`. With none, every file counts as the user's own.
    """
    if path.is_dir() or path.suffix.lower() in (".xlsx", ".xls"):
        raise InputError(f"Name a CSV or Parquet file to write, such as results.csv, not {path}.")
    if path.is_file():
        if any(
            isinstance(each, str | Path) and Path(each).exists() and path.samefile(each) for each in inputs
        ):
            raise InputError(f"{path} is one of this command's inputs. Choose another file to write.")
        headings = _headings(path) if path.stat().st_size else columns
        is_own = columns and list(headings[: len(columns)]) == list(columns) and "actual" not in headings
        if path.stat().st_size and not (is_own or overwrite):
            raise InputError(
                f"{path} exists and is not an earlier output of this kind. Choose another file to write, "
                "or replace it with --overwrite."
            )
    if path.is_file() or not path.exists():  # a pipe is written to as it is
        check_writable(path.resolve().parent)


def check_writable(folder: Path) -> None:
    """The folder need not exist yet. Only trying tells, as permissions do not show a read-only disk."""
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if each.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {folder} cannot be made. Choose another place.")
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise InputError(
            f"Nothing can be written in {nearest}: {error.strerror}. Choose another place."
        ) from None


def _headings(path: Path) -> Sequence[str]:
    try:
        if path.suffix.lower() == ".parquet":
            return pq.read_schema(path).names
        with path.open(encoding="utf-8") as file:
            return next(csv.reader([file.readline(10_000)]))
    except ValueError, csv.Error:
        return []
