"""Frozen graphs of the models that this user has predicted with, kept between processes.

A graph is a program, which can read and write files. So none is ever taken from a run folder, which may
have come from anyone, but only from a folder that is this user's alone.
"""

import hashlib
import json
import os
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from kerasforecast.runs.atomic import replacing

VARIABLE = "KERASFORECAST_CACHE"  # another folder, or empty for no cache
MOST_BYTES = 256 * 2**20
MOST_IDLE_DAYS = 30


@dataclass(frozen=True)
class FrozenGraph:
    graph_def: bytes
    inputs: dict[str, tuple[str, str]]  # by the model's name for it: the tensor's name, and its NumPy type
    outputs: dict[str, str]


def entry_for(model_file: bytes) -> Path | None:
    """Where this model's graph is kept, or None if there is no safe place.

    The name covers all that the graph is made from, so an entry is never stale.
    """
    chosen = os.environ.get(VARIABLE)
    if chosen == "":
        return None
    try:
        folder = Path(chosen or user_cache_path("kerasforecast"), "graphs").expanduser().absolute()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        found = folder.stat()
    except OSError, RuntimeError:  # the second, for a user who has no home
        return None
    if found.st_mode & 0o077 or found.st_uid != os.getuid():
        return None
    key = hashlib.sha256(model_file)
    key.update(repr([version(name) for name in ("tensorflow", "keras", "spektral", "numpy")]).encode())
    for source in sorted(Path(__file__).parents[1].rglob("*.py")):  # an edit in a clone changes no version
        key.update(source.read_bytes())
    return folder / f"{key.hexdigest()}.graph"


def read(entry: Path) -> FrozenGraph | None:
    """None if the entry is absent or, by the zip file's checksums, damaged."""
    try:
        with zipfile.ZipFile(entry) as archive:
            graph = FrozenGraph(archive.read("graph.pb"), **json.loads(archive.read("ports.json")))
    except OSError, zipfile.BadZipFile, KeyError:
        return None
    with suppress(OSError):
        os.utime(entry)
    return graph


def write(entry: Path, graph: FrozenGraph) -> None:
    """Add an entry, whole or not at all, and drop the idlest. A full disk only costs the next call time."""
    with suppress(OSError), replacing(entry) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr("graph.pb", graph.graph_def)
        archive.writestr("ports.json", json.dumps({"inputs": graph.inputs, "outputs": graph.outputs}))
    with suppress(OSError):  # another process may be dropping them too
        found, total = {path: path.stat() for path in entry.parent.glob("*.graph")}, 0
        for path in sorted(found, key=lambda path: -found[path].st_mtime):
            total += found[path].st_size
            if total > MOST_BYTES or time.time() - found[path].st_mtime > MOST_IDLE_DAYS * 86_400:
                path.unlink()
