"""A model's folder of numbered versions.

The server takes any folder with a number for a name as a complete version, and does not reload a
number that it has seen. So a version gets its number last, by a rename, and no number is given twice.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from kerasforecast.errors import InputError
from kerasforecast.runs.atomic import replacing, sync, write_text
from kerasforecast.serving import config

EXTRAS = "assets.extra"
MANIFEST = f"{EXTRAS}/signature.json"


class Versions:
    def __init__(self, to: str | Path) -> None:
        self.folder = Path(os.path.normpath(Path(to).expanduser().absolute()))
        self.root, self.name = self.folder.parent, self.folder.name
        # Beside the model's folder, so that it outlives the folder's deletion.
        self._last_number = self.root / f".{self.name}.last-version"
        example = "such as saved_models/furnace"
        if not self.name or self.name.isdecimal() or (self.folder / "saved_model.pb").exists():
            raise InputError(f"Export to a folder with the model's name, {example}, not to a version: {to}.")
        if self.folder.is_file() or self.name == config.FILE:
            raise InputError(f"{to} is a file. Export to a folder with the model's name, {example}.")
        if (self.folder / config.FILE).exists() or self.name == "saved_models":
            raise InputError(
                f"{to} is the folder for all models. Export to one of them: {Path(to) / 'NAME'}."
            )
        for path in self.existing().values():
            if not (path / "saved_model.pb").exists():
                raise InputError(
                    f"TF Serving would take {path} for a version, but it holds no SavedModel. "
                    "Move it away, or export to another folder."
                )

    def existing(self) -> dict[int, Path]:
        return {int(path.name): path for path in self.folder.glob("*") if path.name.isdecimal()}

    def live(self, listed: config.ModelsConfig) -> int | None:
        """The version that answers a request that names none."""
        existing = set(self.existing())
        return max(existing.intersection(listed.pinned(self.name)) or existing, default=None)

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty folder that the server ignores. Other exports wait until the block ends."""
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / ".export.lock"):
            draft = self.folder / ".draft"
            shutil.rmtree(draft, ignore_errors=True)  # left by an export that was killed
            is_new = not self.folder.exists()
            draft.mkdir(parents=True)
            try:
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)
                if is_new and not any(self.folder.iterdir()):
                    self.folder.rmdir()

    def publish(self, draft: Path) -> int:
        """Give the draft the next number, and list its model in `models.config`."""
        for path in draft.rglob("*"):
            if path.is_file():
                sync(path)
        last = json.loads(self._last_number.read_text()) if self._last_number.exists() else 0
        number = max([last, *self.existing()]) + 1
        exported = [path.parents[2] for path in self.root.glob(f"*/[0-9]*/{MANIFEST}")]
        listed = config.ModelsConfig(self.root)
        text = listed.listing([self.name, *(folder.name for folder in exported)])
        # All that needs disk space is written before the rename, so a full disk publishes nothing.
        with replacing(listed.path) as scratch:
            scratch.write_text(text, encoding="utf-8")
            sync(scratch)
            write_text(self._last_number, f"{number}\n")
            draft.rename(self.folder / str(number))
        return number
