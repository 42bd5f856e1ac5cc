"""Taking a graph out of a zip or tar archive, a bzip2 or xz file, or a pipe."""

import bz2
import lzma
import re
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import BLOCK, Choice, check_bytes

_ASIDE = re.compile(
    r"(?i)^(\.|readme|licen[cs]e|citing|about|info|meta\.|ent\.|rel\.)"
    r"|\.(md|pdf|docx?|html?|png|jpe?g|bib|json|clu|vec|per|nam)$"
    r"|^(?!.*(edge|link)).*(nodes?|vertices|gprops|attributes|features|labels|targets?)\.(csv|tsv|txt)$"
)


@contextmanager
def unpacked(path: Path, choice: Choice) -> Iterator[Path]:
    """A plain or gzipped file that can be read more than once."""
    with ExitStack() as stack:
        if not path.is_file():
            path = _copy(stack.enter_context(path.open("rb")), path.name, stack)
        if packed := _open_packed(path, choice, stack):
            path = _copy(stack.enter_context(packed[0]), packed[1], stack)
        yield path


def _open_packed(path: Path, choice: Choice, stack: ExitStack) -> tuple[IO[bytes], str] | None:
    with path.open("rb") as file:
        magic = file.read(10)
    if magic.startswith(b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(path))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return None  # a workbook
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        name = _choose(list(entries), path, choice)
        check_bytes(entries[name].file_size, name)
        if entries[name].flag_bits & 1:
            raise InputError(f"{path.name} has a password. Unpack it first.")
        return archive.open(name), name
    if tarfile.is_tarfile(path):
        tar, members = stack.enter_context(tarfile.open(path)), {}  # noqa: SIM115
        for member in tar:
            check_bytes(member.offset_data + member.size, path.name)
            if member.isfile():
                members[member.name] = member
        name = _choose(list(members), path, choice)
        return tar.extractfile(members[name]), name  # type: ignore[return-value]
    if re.match(rb"BZh\d1AY&SY|\xfd7zXZ", magic):
        return (bz2.BZ2File if magic.startswith(b"B") else lzma.LZMAFile)(path), path.stem
    return None


def _choose(names: list[str], path: Path, choice: Choice) -> str:
    """Notes and tables of nodes are passed over, unless they are asked for by name."""
    files = [name for name in names if not _ASIDE.search(name.rpartition("/")[2])]
    described = {name.rpartition(".")[0] + ".txt" for name in files if not name.endswith(".txt")}
    files = [name for name in names if choice.asks_for(name)] or [n for n in files if n not in described]
    if not files:
        raise InputError(
            f"{path.name} holds no graph. If one of {quoted(names, 20)} is, name it with --network."
        )
    return files[choice.among(files, path.name)]


def _copy(file: IO[bytes], name: str, stack: ExitStack) -> Path:
    """The copy keeps the name, for messages, but none of the folders that an archive gives it."""
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    path = Path(folder) / re.sub(r'[<>:"|?*\0]', "_", re.split(r"[/\\]", name)[-1])
    with path.open("wb") as copy:
        while block := file.read(BLOCK):
            check_bytes(copy.tell() + len(block), name)
            copy.write(block)
    return path
