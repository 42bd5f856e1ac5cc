"""Bringing the manifest of an older run up to today's format. The files on disk stay as they are."""

from collections.abc import Callable
from typing import Any

Manifest = dict[str, Any]


def _to_format_3(manifest: Manifest) -> None:
    """Each task's state became one typed schema, with the facts that were once read from the Keras model."""
    schema = manifest["schema"] = manifest.pop("state")
    manifest |= {"own_model": False, "tables": []}
    if manifest["task"] == "sensors":
        schema |= schema.pop("layout")
    elif manifest["task"] == "wells":
        schema |= {"locations": schema.pop("layout"), "relative": manifest["plan"]["settings"]["relative"]}
    elif manifest["task"] == "influence":
        schema["operators"] = _OPERATORS.get(schema["model"], [])


_BOTH = ["first_order", "second_order"]
_OPERATORS = {"digcn": _BOTH, "has-gnn": _BOTH}
# By the format that each step leads to. Format 2 only added layers.
_STEPS: dict[int, Callable[[Manifest], None]] = {3: _to_format_3}


def migrate(manifest: Manifest) -> Manifest:
    for number, step in _STEPS.items():
        if manifest["format"] < number:
            step(manifest)
    return manifest
