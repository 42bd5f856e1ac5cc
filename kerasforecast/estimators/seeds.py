"""Choosing a set of nodes, which needs no trained model."""

from typing import Any

import pandas as pd

from kerasforecast.core.options import option_fields
from kerasforecast.core.wording import did_you_mean
from kerasforecast.errors import InputError, warn
from kerasforecast.influence.options import SpreadOptions
from kerasforecast.influence.planning.plan import read_planner


def seeds(
    graph: Any,
    count: int,
    *,
    immunise: bool = False,
    compare: bool = False,
    spreading: str = "sir",
    infection: float | None = None,
    probability: str | None = None,
    recovery: float = 1.0,
    runs: int | None = None,
    seed: int = 0,
    **reading: Any,
) -> pd.DataFrame:
    """The set of nodes from which something spreads furthest, or whose removal holds it back most.

    Args:
        graph: A path, a DataFrame of edges, a networkx or igraph graph, or a sparse matrix.
        count: How many nodes to choose.
        immunise: Choose nodes to remove. The spread is then the mean outbreak from one random node.
        compare: Add `top_rank` and `top_degree`, the spreads of as many nodes taken by those.
        spreading: "sir", or "threshold" for the linear threshold model.
        infection: SIR's chance for every edge; 1.5 times the epidemic threshold if not set.
        probability: The column that gives each edge its own chance, or "none".
        recovery: SIR's chance of recovering at each step.
        runs: How many simulations a spread is the mean of.
        seed: Seeds the random numbers.
        **reading: How to read the graph, as for `InfluenceRanker`: `source`, `undirected` and so on.

    Returns:
        A row for each node, with `node`, `order` from 1, and the `spread` of the set so far. Its
        `attrs["notes"]` tell how the graph was read. With `immunise`, `attrs["before"]` is the outbreak
        with nobody immune.

    Example:
        >>> edges = pd.DataFrame({"source": ["a", "a", "b", "x"], "target": ["b", "c", "c", "y"]})
        >>> seeds(edges, 2, infection=1).values.tolist()
        [['a', 1, 3.0], ['x', 2, 5.0]]
    """
    known = [field.name for field in option_fields(SpreadOptions)]
    for name in reading.keys() - known:
        raise InputError(f"There is no option {name!r}.{did_you_mean(name, known)}")
    options = SpreadOptions(
        spreading=spreading,
        infection=infection,
        probability=probability,
        recovery=recovery,
        runs=runs,
        **reading,
    )
    planner = read_planner(graph, options)
    plan = planner.plan(count, immunise, compare, seed)
    for note in planner.notes.unusual:
        warn(note)
    plan.table.attrs = {
        "notes": list(planner.notes),
        **({"before": plan.before} if immunise else {}),
    }
    return plan.table
