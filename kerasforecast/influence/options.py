"""The influence task's data options."""

from dataclasses import dataclass
from typing import Any

from kerasforecast.core.options import option
from kerasforecast.io.graphs.options import GraphOptions


@dataclass(kw_only=True)
class InfluenceOptions(GraphOptions):
    labels: Any = option(
        None,
        "Each node's influence: a table of node and value, sir (the default) or strength.",
        metavar="FILE|sir|strength",
        file=True,
        at_predict=True,
    )
    infection: float | None = option(
        None,
        "SIR's infection probability; 1.5 times the threshold if not set.",
        kind=float,
        at_predict=True,
        low=1e-9,
        high=1,
    )
    recovery: float = option(
        1.0, "SIR's recovery probability.", kind=float, at_predict=True, low=1e-9, high=1
    )
    runs: int | None = option(
        None, "How many SIR runs a label is the mean of.", kind=int, at_predict=True, low=1, high=10_000_000
    )
    split_seed: int | None = option(None, "Picks the test nodes; --seed does if not set.", kind=int, low=0)
