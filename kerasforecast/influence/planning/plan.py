"""From a graph to a set of nodes, with the spread after each one and that of two simpler choices."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import check_number
from kerasforecast.core.progress import progress
from kerasforecast.errors import InputError
from kerasforecast.influence.algorithms.live_edges import Epidemic, contagion
from kerasforecast.influence.algorithms.sir import outbreak_sizes
from kerasforecast.influence.options import SpreadOptions
from kerasforecast.influence.planning import immunisation, outbreaks, seed_sets
from kerasforecast.influence.reading.epidemic import read_epidemic
from kerasforecast.io.graphs.graph import Graph

COLUMNS = ("node", "order", "spread")


@dataclass
class Plan:
    """`table` has the `COLUMNS` and, if they were asked for, the spreads `top_rank` and `top_degree`."""

    table: pd.DataFrame
    before: float  # the spread with no node chosen


@dataclass
class Planner:
    graph: Graph
    epidemic: Epidemic
    runs: int

    @property
    def notes(self) -> Notes:
        return self.graph.notes

    def summary(self) -> str:
        infection = self.epidemic.infection
        chance = (
            "each edge's own chance" if isinstance(infection, np.ndarray) else f"a chance of {infection:.4g}"
        )
        how = "the linear threshold model" if self.epidemic.threshold else f"SIR, with {chance}"
        return f"Read {len(self.graph):,} nodes and {len(self.graph.edges):,} edges. Spreading follows {how}."

    def plan(self, count: int, immunise: bool, compare: bool, seed: int) -> Plan:
        check_number("count", count, low=1)
        check_number("seed", seed, low=0)
        if count > len(self.graph):
            raise InputError(f"--count is {count:,}, but {self.graph.name} has {len(self.graph):,} nodes.")
        choosing, scoring = np.random.default_rng(seed).spawn(2)
        adjacency = self.graph.adjacency
        spread = contagion(adjacency, self.epidemic)
        alone = self._outbreaks_alone(seed) if compare or immunise else np.zeros(len(self.graph))
        degree = adjacency.sum(axis=1) + immunise * adjacency.sum(axis=0)
        simpler = {"top_rank": alone, "top_degree": degree} if compare else {}
        tops = [np.argsort(-score, kind="stable")[:count] for score in simpler.values()]
        if immunise:
            nodes = self._immunise(count, alone.mean(), choosing)
            starts = immunisation.starts_for(len(self.graph), alone.mean())
            curves = outbreaks.immunised_spread(spread, np.array([nodes, *tops]), self.runs, starts, scoring)
            before, curves = curves[0, 0], curves[:, 1:]
        else:
            nodes, before = self._seed(count, choosing), 0.0
            curves = outbreaks.seeded_spread(spread, np.array([nodes, *tops]), self.runs, scoring)
        ids = pd.Series(self.graph.ids[nodes]).infer_objects()
        columns = zip([*COLUMNS, *simpler], [ids, np.arange(1, count + 1), *curves.round(4)], strict=True)
        return Plan(pd.DataFrame(dict(columns)), float(before))

    def _outbreaks_alone(self, seed: int) -> np.ndarray:
        """What a ranking model learns to predict."""
        with progress("Ranking single nodes") as advance:
            runs = _affordable(self.graph, 1e8, 200, 10_000)
            return outbreak_sizes(self.graph.adjacency, self.epidemic, runs, seed, advance)[0]

    def _seed(self, count: int, rng: np.random.Generator) -> np.ndarray:
        with progress("Choosing seeds") as advance:
            nodes, error = seed_sets.best_seeds(self.graph.adjacency, self.epidemic, count, rng, advance)
        if error > seed_sets.TOLERANCE:
            self.notes.add(f"Sampling met its limit, so another set may spread up to {error:.0%} further.")
        return nodes

    def _immunise(self, count: int, outbreak: float, rng: np.random.Generator) -> np.ndarray:
        """The better of two lists. A huge graph allows few draws, so there the plainer one may win."""
        spread = contagion(self.graph.adjacency, self.epidemic)
        with progress("Choosing whom to immunise") as advance:
            runs = _affordable(self.graph, 1e9, 400, 8_000)
            by_cases = immunisation.by_cases_saved(spread, count, runs, outbreak, rng, advance)
        lists = np.array([by_cases, immunisation.by_traffic(self.graph.adjacency, self.epidemic, count)])
        starts = immunisation.starts_for(len(self.graph), outbreak)
        return lists[outbreaks.immunised_spread(spread, lists, runs // 4, starts, rng)[:, -1].argmin()]


def read_planner(source: Any, options: SpreadOptions) -> Planner:
    graph, epidemic = read_epidemic(source, options)
    return Planner(graph, epidemic, options.runs or _affordable(graph, 5e7, 1_000, 100_000))


def _affordable(graph: Graph, work: float, fewest: int, most: int) -> int:
    """A number of runs. Each costs as much as the graph has nodes and edges."""
    return int(np.clip(work // (len(graph) + len(graph.edges)), fewest, most))
