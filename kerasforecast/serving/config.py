"""`models.config`, which tells the server what to load.

People edit this file, to pin a version or to add models of their own. So entries are added to its
text, and nothing that is there is ever rewritten.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from google.protobuf import text_format

from kerasforecast.errors import InputError
from kerasforecast.serving.protos import message

FILE = "models.config"
MOUNT = "/models"  # where the server sees the folder that holds this file

_HEADING = """\
# The models that TF Serving loads. An export adds its model here and keeps your edits.
# To roll a model back, put this line in its entry; to serve the newest version again, take it out:
#   model_version_policy { specific { versions: 1 } }
"""
# The first thing in the file that is not a comment.
_OPENING = re.compile(r"(?:\s|#.*+)*+model_config_list(?:\s|:|#.*+)*+[{<]")


class ModelsConfig:
    def __init__(self, root: Path) -> None:
        self.path = root / FILE
        try:
            self.text = self.path.read_text(encoding="utf-8") if self.path.exists() else _HEADING
            parsed = text_format.Parse(self.text, message("ModelServerConfig"), allow_unknown_field=True)
        except (text_format.ParseError, UnicodeDecodeError) as error:
            raise self._unreadable(error) from error
        self.entries = {entry.name: entry for entry in parsed.model_config_list.config}

    def pinned(self, name: str) -> list[int]:
        return list(self.entries[name].model_version_policy.specific.versions) if name in self.entries else []

    def orphans(self) -> list[str]:
        """Listed models whose folder has been removed."""
        return [
            name
            for name, entry in self.entries.items()
            if entry.base_path == f"{MOUNT}/{name}" and not (self.path.parent / name).exists()
        ]

    def listing(self, names: Iterable[str]) -> str:
        """The file's text, with an entry for each of the names."""
        added = "".join(_entry(name) for name in sorted(set(names) - set(self.entries)))
        if opening := _OPENING.match(self.text):
            return self.text[: opening.end()] + added + self.text[opening.end() :]
        if re.sub("#.*", "", self.text).strip():
            raise self._unreadable("it does not begin with model_config_list")
        return f"{self.text}\nmodel_config_list {{{added}\n}}\n"

    def _unreadable(self, cause: object) -> InputError:
        return InputError(
            f"{self.path} cannot be read: {cause}. Mend it, or delete it to have it written anew."
        )


def pin_line(version: int) -> str:
    return f"model_version_policy {{ specific {{ versions: {version} }} }}"


def _entry(name: str) -> str:
    entry = message("ModelConfig", name=name, base_path=f"{MOUNT}/{name}", model_platform="tensorflow")
    return f"\n  config {{\n{text_format.MessageToString(entry, indent=4, as_utf8=True)}  }}"
