"""Writes that a kill or a full disk cannot leave half done."""

import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

UNIQUE = "[0-9a-f]" * 8  # matches the random part of a scratch name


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
