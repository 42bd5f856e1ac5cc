"""What a version takes and returns, and whether another version's clients could use it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kerasforecast.core.protocol import TensorDoc, TrainedModel

NAME = "serving_default"
# Stands for NaN, which strict JSON lacks. Negative, so that exports from before it refuse it as a volume.
BLANK = -1e30


@dataclass(frozen=True)
class Tensor:
    dtype: str
    shape: list[int | None]  # None where any length will do
    meaning: str = ""
    axes: list[str] = field(default_factory=list)  # names for all of the axes, or for the first few
    columns: list[str] = field(default_factory=list)
    ids: dict[str, list[str]] = field(default_factory=dict)
    facts: list[str] | None = None  # None in an export that has them within `meaning` alone

    def layout(self) -> str:
        """Such as `float32 [batch, 24 steps, 7 columns]`."""
        names = self.axes + [""] * (len(self.shape) - len(self.axes))
        sizes = [
            name or "any" if size is None else f"{size} {name}".strip()
            for size, name in zip(self.shape, names, strict=True)
        ]
        return f"{self.dtype} [{', '.join(sizes)}]"


@dataclass(frozen=True)
class Signature:
    inputs: dict[str, Tensor]
    outputs: dict[str, Tensor]

    @classmethod
    def of(cls, trained: TrainedModel) -> Signature:
        model, ports = trained.keras_model, trained.predictor.tensor_docs()
        return cls(_tensors(model.input, ports), _tensors(model.output, ports))

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Signature:
        def side(key: str) -> dict[str, Tensor]:
            return {name: Tensor(**fields) for name, fields in stored[key].items()}

        return cls(side("inputs"), side("outputs"))


def _tensors(symbols: Mapping[str, Any], ports: Mapping[str, TensorDoc]) -> dict[str, Tensor]:
    tensors = {}
    for name, symbol in symbols.items():
        if not symbol.shape or symbol.shape[0] is not None:
            raise ValueError(f"{name!r} must lead with a batch axis, but its shape is {symbol.shape}.")
        port = ports[name]
        tensors[name] = Tensor(
            str(symbol.dtype),
            list(symbol.shape),
            port.meaning,
            ["batch", *port.axes],
            list(port.columns),
            {column: list(ids) for column, ids in port.ids.items()},
            list(port.facts),
        )
    return tensors


def breaking_changes(live: Signature, new: Signature) -> list[str]:
    """Each way in which a client of `live` would fail with `new`, or be misread without knowing."""
    changes = [f"input {name!r} is new" for name in new.inputs if name not in live.inputs]
    for side, before, after in (("input", live.inputs, new.inputs), ("output", live.outputs, new.outputs)):
        for name, old in before.items():
            if name not in after:
                changes.append(f"{side} {name!r} is gone")
            else:
                changes += [f"{side} {name!r} {change}" for change in _changes(old, after[name], side)]
    if len(live.outputs) == 1 < len(new.outputs):
        changes.append("REST replies held one bare output, and would now hold several by name")
    return changes


def _changes(old: Tensor, new: Tensor, side: str) -> Iterator[str]:
    # An input may come to accept more lengths, and an output to give fewer.
    wide, narrow = (new, old) if side == "input" else (old, new)
    fits = len(old.shape) == len(new.shape) and all(
        allowed in (None, size) for allowed, size in zip(wide.shape, narrow.shape, strict=True)
    )
    if old.dtype != new.dtype or not fits:
        yield f"was {old.layout()} and is now {new.layout()}"
    if old.columns and old.columns != new.columns:
        yield f"had the columns {old.columns} and now has {new.columns}"
    facts = new.facts or []
    before = [fact for fact in facts if fact in old.meaning] if old.facts is None else old.facts
    if old.meaning and before != facts:
        yield f"meant {old.meaning!r} and now means {new.meaning!r}"
    for column, ids in new.ids.items() if side == "input" else ():
        if lost := sorted(set(old.ids.get(column, ())) - set(ids)):
            yield f"no longer accepts {len(lost)} of its ids for {column}: {', '.join(map(repr, lost[:5]))}"
