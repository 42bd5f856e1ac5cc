"""The influence task's data options."""

from dataclasses import dataclass
from typing import Any

from kerasforecast.core.options import option
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.options import GraphOptions


@dataclass(kw_only=True)
class SpreadOptions(GraphOptions):
    """How something spreads over a graph."""

    spreading: str = option(
        "sir",
        "How things spread: sir, or the linear threshold model.",
        metavar="sir|threshold",
        at_predict=True,
    )
    infection: float | None = option(
        None,
        "SIR's infection probability; 1.5 times the epidemic threshold if not set.",
        kind=float,
        at_predict=True,
        low=1e-9,
        high=1,
    )
    recovery: float = option(
        1.0, "SIR's recovery probability.", kind=float, at_predict=True, low=1e-9, high=1
    )
    runs: int | None = option(
        None,
        "How many simulations a spread is the mean of.",
        kind=int,
        at_predict=True,
        low=1,
        high=10_000_000,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.spreading not in ("sir", "threshold"):
            raise InputError(f"--spreading takes sir or threshold, not {self.spreading!r}.")


@dataclass(kw_only=True)
class InfluenceOptions(SpreadOptions):
    labels: Any = option(
        None,
        "Each node's influence: a table of node and value, sir (the default) or strength.",
        metavar="FILE|sir|strength",
        file=True,
        at_predict=True,
    )
    nodes: Any = option(
        None,
        "A table of the nodes' attributes, with a row for each.",
        metavar="FILE",
        file=True,
        at_predict=True,
    )
    split_seed: int | None = option(None, "Picks the test nodes; --seed does if not set.", kind=int, low=0)
