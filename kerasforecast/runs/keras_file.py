"""Opening `model.keras` without running anything that it names."""

import json
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from packaging.version import Version

from kerasforecast.errors import InputError

# Keras's safe mode refuses stored bytecode, but still imports modules that the file names.
_TRUSTED = ("keras", "kerasforecast", "spektral")
_RUN_CODE = ("Lambda", "TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer", "__lambda__")


def load_model(path: Path) -> Any:
    try:
        with zipfile.ZipFile(path) as archive:
            config = json.loads(archive.read("config.json"))
            saved_by = json.loads(archive.read("metadata.json"))["keras_version"]
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    import keras

    from kerasforecast.layers.precision import full_precision  # importing the layers registers them

    check_config(config, str(path))
    try:
        with full_precision():
            return keras.saving.load_model(path, compile=False, safe_mode=True)
    except (TypeError, ValueError) as error:  # Keras's own message holds the whole config
        newer = Version(saved_by) > Version(keras.__version__)
        fix = f'Upgrade with: pip install "keras>={saved_by}"' if newer else str(error).splitlines()[-1][:200]
        raise InputError(
            f"{path} was saved by Keras {saved_by}, and {keras.__version__} cannot open it. {fix}"
        ) from error


def check_config(config: Any, holder: str) -> None:
    """Refuse a Keras config that would import or run anything. What this process has registered is fine."""
    import keras

    registered = keras.saving.get_custom_objects()
    for entry in _entries(config):
        module, name = str(entry.get("module") or "keras"), entry["class_name"]
        is_code = name in _RUN_CODE or name == "function"
        if str(entry.get("config" if name == "function" else "registered_name")) in registered:
            continue
        is_unknown = "module" in entry and not entry["module"] and name != "__keras_tensor__"
        if is_code or is_unknown or module.split(".")[0] not in _TRUSTED:
            raise InputError(
                f"{holder} refers to code ({module}.{name}), which a run never executes. A class of your own "
                "needs @keras.saving.register_keras_serializable, and its module imported before a load."
            )


def _entries(config: Any) -> Iterator[dict[str, Any]]:
    if isinstance(config, dict) and "class_name" in config:
        yield config
    if isinstance(config, dict | list):
        for item in config.values() if isinstance(config, dict) else config:
            yield from _entries(item)
