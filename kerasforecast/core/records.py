"""Dataclasses that are stored as JSON, or hashed."""

from dataclasses import field, fields, is_dataclass
from typing import Any, get_type_hints


def from_json[Record](kind: type[Record], stored: dict[str, Any]) -> Record:
    """The inverse of `dataclasses.asdict`. A field that older runs lack needs a default."""
    types: dict[str, Any] = get_type_hints(kind)
    return kind(**{n: from_json(types[n], v) if is_dataclass(types[n]) else v for n, v in stored.items()})


def added(default: Any) -> Any:
    """A field that a later release added, whose `default` means what its absence did."""
    return field(default=default, metadata={"added": True})


def hashed_fields(record: Any) -> dict[str, Any]:
    """The fields that go into a fingerprint. An `added` one at its default orphans no stored search."""
    return {
        each.name: getattr(record, each.name)
        for each in fields(record)
        if not (each.metadata.get("added") and getattr(record, each.name) == each.default)
    }
