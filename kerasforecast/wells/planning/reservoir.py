"""A field's reservoir as its history shows it: several matched rocks."""

from dataclasses import dataclass, replace

import numpy as np

from kerasforecast.core.compiled import on_all_cores
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.links import find_links
from kerasforecast.wells.inputs.rates import injection_rates, uptime
from kerasforecast.wells.planning.flow import Mesh, Rock, differentiate, simulate
from kerasforecast.wells.planning.hindcast import Simulator, anchor
from kerasforecast.wells.planning.matching import History, match, zeros_like
from kerasforecast.wells.planning.mesh import chains, grid

MATCHED_MONTHS = 240  # the latest; what came before is in the rock's starting state
MOST_PAIRS = 400  # that are all tried, where nothing says which wells are near each other
MATCHES = 4
# A match takes `STEPS`, but no more than `WORK` cell-months in all, unless that leaves under `FEWEST_STEPS`.
STEPS, FEWEST_STEPS, WORK = 600, 60, 2.5e6


@dataclass(frozen=True)
class Match:
    """One rock, as it is at the end of the history."""

    mesh: Mesh
    rock: Rock
    uptime: np.ndarray  # by well, from now on
    anchor: np.ndarray  # by well: its recent oil, over what the rock gives

    def oil(self, injection: np.ndarray, months: int) -> tuple[float, np.ndarray]:
        """The mean oil rate under steady rates of injection, and its gradient."""
        rates, running = np.tile(injection, (months, 1)), np.tile(self.uptime, (months, 1))
        flow, by_oil = (
            simulate(self.mesh, self.rock, rates, running),
            np.tile(self.anchor / months, (months, 1)),
        )
        arguments = (rates, running, flow, by_oil, np.zeros_like(by_oil), zeros_like(self.rock))
        return float((flow.oil * by_oil).sum()), differentiate(self.mesh, self.rock, *arguments).sum(axis=0)


class Reservoir:
    """Rates are in multiples of `unit` a day, for the `wells` at those places in the field."""

    def __init__(self, field: Field, idle: np.ndarray) -> None:
        """`idle` marks wells that may be asked to inject though they never have."""
        columns, running, injection = field.columns, uptime(field), injection_rates(field)
        names = (columns.oil or columns.targets[0], columns.water or "")
        self.factor, water_factor = (columns.factor(columns.injection or "", name) for name in names)
        oil = field.column(names[0]) / field.days / self.factor
        water = (
            field.column(names[1]) / field.days / water_factor if columns.water else np.full_like(oil, np.nan)
        )
        first = max(int(np.argmax((oil > 0).any(axis=0))), len(field.months) - MATCHED_MONTHS)
        self.field, self.unit = field, float(np.median(injection[injection > 0]))
        self.wells = np.flatnonzero((running + injection)[:, first:].any(axis=1) | idle)
        parts = (injection / self.unit, running, oil / self.unit, water / self.unit)
        self.history = History(*(np.ascontiguousarray(part[self.wells, first:].T, float) for part in parts))
        self.pairs = None if field.locations.links_by_distance else self._pairs()

    def simulator(self, stop: int) -> Simulator | None:
        """By a rock that is matched to the first `stop` months."""
        if self.pairs is not None and not len(self.pairs):
            return None
        mesh, rock = self._match(self.history.until(stop), MATCHES)
        return lambda injection: simulate(mesh, rock, injection, self.history.uptime).oil

    def members(self) -> list[Match]:
        history, recent = self.history, self.history.uptime[-12:]
        running = (history.uptime[-1] > 0) * recent.sum(axis=0) / np.maximum((recent > 0).sum(axis=0), 1)

        def member(seed: int) -> Match:
            mesh, rock = self._match(history, seed)
            flow = simulate(mesh, rock, history.injection, history.uptime)
            rock = rock._replace(swept=flow.swept[-1].copy(), pressure=flow.pressure[-1].copy())
            return Match(mesh, rock, running, anchor(history.oil, flow.oil))

        return list(on_all_cores(member, range(MATCHES)))

    def _pairs(self) -> np.ndarray:
        """The user's connections, or else every pair of a small field, by their places among `wells`."""
        field = replace(self.field, wells=[self.field.wells[well] for well in self.wells])
        produces: np.ndarray = self.history.uptime.max(axis=0) > 0
        injects = (self.history.injection.max(axis=0) > 0) | ~produces
        if field.locations.connections is not None:
            return find_links(field, 0.0, injects, produces).pairs.astype(int)
        pairs = np.argwhere(np.outer(injects, produces) > np.eye(len(injects)))
        return pairs if len(pairs) <= MOST_PAIRS else pairs[:0]

    def _match(self, history: History, seed: int) -> tuple[Mesh, Rock]:
        rng, field = np.random.default_rng(seed), self.field
        if self.pairs is None:
            mesh = grid(field.locations.points([field.wells[well] for well in self.wells]), rng)
        else:
            mesh = chains(self.pairs, len(self.wells))
        steps = int(np.clip(WORK / len(mesh.starts) / len(history.oil), FEWEST_STEPS, STEPS))
        return mesh, match(mesh, history, steps, rng)
