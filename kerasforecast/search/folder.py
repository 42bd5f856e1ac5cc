"""The search folder. Each finished training is one file, named by a hash of all that it depended on.

So a kill loses only the trainings under way, and changed data or settings find no files to reuse.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kerasforecast import __version__
from kerasforecast.errors import InputError
from kerasforecast.runs.atomic import write_text
from kerasforecast.runs.destination import check_folder
from kerasforecast.runs.run_folder import as_json, read_json

FORMAT = 2  # as format 1, but the usual method is no longer random search
MANIFEST = "search.json"
RESULTS = "comparison.json"
REPORT = "report.html"
BEST = "best"


def digest(*parts: Any) -> str:
    """Stored folders are found by this, so what it returns must never change."""
    return hashlib.sha256(json.dumps(json.loads(as_json(parts)), sort_keys=True).encode()).hexdigest()[:16]


class SearchFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        manifest = self.read(MANIFEST) or {}
        check_folder(
            self.path, "search", lambda _: manifest.get("product") == "kerasforecast", True, ["[!.]*"]
        )
        self.usual_method = "random" if manifest.get("format") == 1 else "guided"
        if manifest.get("format", FORMAT) > FORMAT:
            raise InputError(
                f"{path} has search format {manifest['format']}, and this release reads up to format "
                f"{FORMAT}. Upgrade kerasforecast."
            )

    def check_replaceable(self, setups: list[str], extent: dict[str, Any], overwrite: bool) -> None:
        """More budget, seeds or models carry a comparison on. Any other change would replace it."""
        earlier = self.read(RESULTS)
        if not earlier or overwrite:
            return
        if earlier["setup"] not in setups:
            kind = "made with other data, options, settings or ranges"
        elif lost := [name for name, was in earlier["extent"].items() if not _covers(extent[name], was)]:
            kind = f"with {lost[0]} {earlier['extent'][lost[0]]}, which this one would drop"
        else:
            return
        raise InputError(
            f"{self.path} holds a comparison {kind}. Choose another --out, or replace it with --overwrite."
        )

    @contextmanager
    def opened(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another search is using {self.path}. Wait, or choose another --out.") from None
        try:
            if not (self.path / MANIFEST).exists():
                self.write(MANIFEST, {"product": "kerasforecast", "format": FORMAT})
            yield
        finally:
            lock.release()

    def read(self, name: str) -> dict[str, Any] | None:
        """None if the file is missing or damaged: its work is then done again."""
        try:
            content = read_json(self.path / name)
        except FileNotFoundError, NotADirectoryError, ValueError:
            return None
        return content if isinstance(content, dict) else None

    def write(self, name: str, content: dict[str, Any]) -> None:
        write_text(self.path / name, as_json({**content, "written_by": __version__}) + "\n")


def _covers(now: Any, was: Any) -> bool:
    """A limit of None is no limit."""
    if isinstance(was, list):
        return set(now) >= set(was)
    return now is None or (was is not None and now >= was)
