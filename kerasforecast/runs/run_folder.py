"""The run folder: written whole or not at all, and checked before it is opened."""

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
from kerasforecast.runs.atomic import sync
from kerasforecast.runs.migrations import migrate

FORMAT = 3
MANIFEST = "run.json"
MODEL = "model.keras"
METRICS = "metrics.json"
PREDICTIONS = "test_predictions.csv"
REPORT = "report.html"
EXAMPLE = "example.npz"
FILES = (MANIFEST, MODEL, METRICS, PREDICTIONS, REPORT, EXAMPLE)
_CHECKED = (MODEL, METRICS, EXAMPLE)  # users may edit or delete the report and the predictions


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a place where saving would destroy something. Called before training, and again after it."""
    if not path.exists():
        parent = next(folder for folder in path.absolute().parents if folder.exists())
        if not parent.is_dir():
            raise InputError(f"{parent} is a file, so {path} cannot be made. Choose another --out.")
    elif not path.is_dir() or any(path.iterdir()):
        if not _is_run(path):
            raise InputError(f"{path} exists and is not a kerasforecast run. Choose another --out.")
        if not overwrite:
            raise InputError(
                f"{path} already holds a run. Choose another --out, or replace it with --overwrite."
            )
    if path.resolve() == Path.cwd():
        raise InputError("A run needs a folder of its own, not the current one. Choose another --out.")


@contextmanager
def writing(path: Path, manifest: dict[str, Any], overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder that becomes the run at `path` if the block succeeds."""
    check_destination(path, overwrite)
    path = path.resolve()
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.unfinished")
    scratch.mkdir(parents=True)
    try:
        yield scratch
        libraries = {name: version(name) for name in ("tensorflow", "keras", "spektral", "numpy", "pandas")}
        header = {
            "product": "kerasforecast",
            "format": FORMAT,
            "versions": {"kerasforecast": __version__, **libraries},
        }
        checksums = {name: _checksum(scratch / name) for name in _CHECKED}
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
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path} has run format {manifest['format']}, and this release reads up to format {FORMAT}. "
            "Upgrade kerasforecast."
        )
    for name in _CHECKED:
        if not (path / name).is_file() or _checksum(path / name) != manifest["sha256"].get(name):
            raise InputError(
                f"{path / name} is missing, cut short or changed. Copy the run again, or retrain."
            )
    return migrate(manifest)


def write_json(path: Path, value: Any) -> None:
    path.write_text(as_json(value) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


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
    for entry in previous.iterdir():
        if entry.name not in FILES:  # the user's own files move into the new run
            entry.rename(path / entry.name)
    shutil.rmtree(previous)


def _is_run(path: Path) -> bool:
    try:
        manifest = read_json(path / MANIFEST)
    except (OSError, ValueError):
        return False
    return isinstance(manifest, dict) and manifest.get("product") == "kerasforecast" and "format" in manifest


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
