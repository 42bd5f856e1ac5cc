"""The run folder: written whole or not at all, and checked before it is opened."""

import codecs
import glob
import hashlib
import json
import math
import shutil
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from kerasforecast import __version__
from kerasforecast.errors import InputError
from kerasforecast.runs.atomic import UNIQUE, sync
from kerasforecast.runs.destination import check_folder, check_writable
from kerasforecast.runs.migrations import migrate

FORMAT = 3
MANIFEST = "run.json"
MODEL = "model.keras"
METRICS = "metrics.json"
PREDICTIONS = "test_predictions.csv"
REPORT = "report.html"
EXAMPLE = "example.npz"
FILES = (MANIFEST, MODEL, METRICS, PREDICTIONS, REPORT, EXAMPLE)
RESULTS = (REPORT, PREDICTIONS)  # users may edit or delete these, and a task's further tables
_CHECKED = (MODEL, METRICS, EXAMPLE)


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a place where saving would destroy something. Called before training, and again after it."""
    if path.resolve() == Path.cwd():
        raise InputError("A run needs a folder of its own, not the current one. Choose another place.")
    check_writable(path.resolve().parent)  # a run is written beside its place
    _clear_leftovers(path.resolve())
    check_folder(path, "run", _is_run, overwrite)


@contextmanager
def writing(path: Path, manifest: dict[str, Any], overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder that becomes the run at `path` if the block succeeds."""
    check_destination(path, overwrite)
    path = path.resolve()
    scratch = _scratch_name(path)
    scratch.mkdir(parents=True)
    try:
        yield scratch
        libraries = {name: version(name) for name in ("tensorflow", "keras", "spektral", "numpy", "pandas")}
        header = {
            "product": "kerasforecast",
            "format": FORMAT,
            "versions": {"kerasforecast": __version__, **libraries},
        }
        checksums = {name: _checksums(scratch / name)[0] for name in _CHECKED}
        write_json(scratch / MANIFEST, {**header, **manifest, "sha256": checksums})
        for file in scratch.iterdir():
            sync(file)
        _swap(scratch, path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def read_manifest(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        aside = sorted(path.parent.glob(f"{path.name}.previous-*"))
        hint = f" An interrupted save left the earlier run at {aside[0]}." if aside else ""
        raise InputError(f"{path} is not a run folder: it has no {MANIFEST}.{hint}")
    if not _is_run(path):
        raise InputError(f"{path / MANIFEST} is damaged, or was not written by kerasforecast.")
    manifest = read_json(path / MANIFEST)
    with intact(path):
        if manifest["format"] > FORMAT:
            raise InputError(
                f"{path} has run format {manifest['format']}, and this release reads up to format {FORMAT}. "
                "Upgrade kerasforecast."
            )
        for name in _CHECKED:
            if not (path / name).is_file() or manifest["sha256"][name] not in _checksums(path / name):
                raise InputError(
                    f"{path / name} is missing, cut short or changed. Copy the run again, or retrain."
                )
        return migrate(manifest)


@contextmanager
def intact(path: Path) -> Iterator[None]:
    """Around code that reads a run's manifest, which a user may have edited."""
    try:
        yield
    except (KeyError, TypeError, AttributeError) as error:
        fault = (
            f"it has no {error}" if isinstance(error, KeyError) else str(error).partition("() ")[2] or error
        )
        raise InputError(f"{path / MANIFEST} is damaged: {fault}. Copy the run again, or retrain.") from None


def write_json(path: Path, value: Any) -> None:
    path.write_text(as_json(value) + "\n", encoding="utf-8", newline="\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def as_json(value: Any) -> str:
    return json.dumps(_plain(value), indent=2, ensure_ascii=False, allow_nan=False, default=str)


def _plain(value: Any) -> Any:
    """Strict JSON has neither NumPy's types nor NaN."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Collection) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _swap(new: Path, path: Path) -> None:
    """At every instant, the earlier run is whole: at `path`, or for a moment beside it."""
    if not path.exists():
        new.rename(path)
        return
    previous = path.with_name(f"{path.name}.previous-{uuid.uuid4().hex[:8]}")
    try:
        path.rename(previous)
        new.rename(path)
    finally:
        if previous.exists() and not path.exists():
            previous.rename(path)
    _retire(previous, path)


def _retire(previous: Path, path: Path) -> None:
    """Delete a replaced run. The user's own files move into the new one."""
    own = {*FILES, *(read_json(previous / MANIFEST).get("tables", []) if _is_run(previous) else [])}
    for entry in previous.iterdir():
        if entry.name not in own:
            taken = (path / entry.name).exists()
            entry.rename(path / (f"{uuid.uuid4().hex[:8]}-{entry.name}" if taken else entry.name))
    for name in sorted(own, key=MANIFEST.__eq__):  # the manifest last, as it says which files are ours
        (previous / Path(name).name).unlink(missing_ok=True)
    previous.rmdir()


def _clear_leftovers(path: Path) -> None:
    """Finish, or undo, a save that was killed."""
    name = glob.escape(path.name)
    for scratch in path.parent.glob(f".{name}.{UNIQUE}.unfinished"):
        # Renamed first, so that a save which is still running fails whole, and publishes no part.
        shutil.rmtree(scratch.rename(_scratch_name(path)))
    for previous in path.parent.glob(f"{name}.previous-{UNIQUE}"):
        if not path.exists():
            previous.rename(path)
        elif _is_run(path):
            _retire(previous, path)


def _scratch_name(path: Path) -> Path:
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.unfinished")


def _is_run(path: Path) -> bool:
    try:
        manifest = read_json(path / MANIFEST)
    except OSError, ValueError:
        return False
    return isinstance(manifest, dict) and manifest.get("product") == "kerasforecast" and "format" in manifest


def _checksums(path: Path) -> list[str]:
    """Git and editors change line ends, so text also counts with the other kind."""
    contents = [content := path.read_bytes()]
    if path.suffix == ".json":
        unix = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        contents += [unix, unix.replace(b"\n", b"\r\n")]
    return [hashlib.sha256(each).hexdigest() for each in contents]
