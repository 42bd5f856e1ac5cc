"""Opening `model.keras` without running anything that it names."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kerasforecast.errors import InputError

# Keras's safe mode refuses stored bytecode, but still imports modules that the file names.
_TRUSTED = ("keras", "kerasforecast", "spektral")
_RUN_CODE = ("Lambda", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer", "__lambda__")


def load_model(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            config = json.loads(archive.read("config.json"))
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    for entry in _entries(config):
        module = str(entry.get("module") or "keras")
        function = entry["class_name"] == "function"
        if module.split(".")[0] not in _TRUSTED or entry["class_name"] in _RUN_CODE or function:
            raise InputError(f"{path} refers to code ({module}.{entry['class_name']}), so it is not opened.")

    import keras

    import kerasforecast.layers  # noqa: F401  (registers them)

    return keras.saving.load_model(path, compile=False, safe_mode=True)


def _entries(config: Any) -> Iterator[dict[str, Any]]:
    if isinstance(config, dict) and "class_name" in config:
        yield config
    if isinstance(config, dict | list):
        for item in config.values() if isinstance(config, dict) else config:
            yield from _entries(item)
