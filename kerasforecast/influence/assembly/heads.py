"""From a node's features and the network's output to its score and band."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
from keras import layers, ops

from kerasforecast.layers.graph.hop_features import HopFeatures
from kerasforecast.layers.recipe.node_band import NodeBand

STACKS = ("stack", "informed_stack")  # without and with the neighbours' labels
_HOPS = 2


@dataclass(frozen=True)
class Stack:
    """Fitted layers that add up to a score."""

    name: str
    scale: keras.Layer
    parts: Sequence[keras.Layer]

    def __call__(self, x: Any) -> Any:
        scaled = self.scale(x)
        return layers.Add(name=self.name)([part(scaled) for part in self.parts])


@dataclass(frozen=True)
class Head:
    """The network's output counts `gain` times, beside a `stack` or else beside the linear path."""

    gain: float
    band: NodeBand
    stack: Stack | None = None


def with_hops(features: Any, operator: Any, columns: Sequence[int]) -> Any:
    """The features, and those in `columns` passed along the operator once and twice."""
    hops = HopFeatures(_HOPS)([ops.take(features, list(columns), axis=1), operator])
    return ops.concatenate([features, *(hops[:, hop] for hop in range(1, _HOPS + 1))], axis=1)
