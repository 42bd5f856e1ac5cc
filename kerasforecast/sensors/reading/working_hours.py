"""A plant that closes at night or at the weekend: its closed hours are no time steps."""

from dataclasses import replace

import numpy as np

from kerasforecast.io.parsing.clock import DAY, SECOND, WEEK, Clock
from kerasforecast.sensors.reading.grid import Grid

FEWEST_CYCLES = {WEEK: 3, DAY: 5}
OPEN, CLOSED = 0.5, 0.25  # how often a step has a reading, beside the step that has one most often
LEAST_CLOSED = 0.1  # of the steps


def found_in(grid: Grid, clock: Clock, measured: list[str]) -> Clock:
    """`clock`, with the hours that have readings week after week, if the others hardly ever do."""
    step = round(clock.step * SECOND)
    if clock.kind != "fixed" or not SECOND <= step < DAY or DAY % step:
        return clock
    steps = np.unique(clock.whole_steps(grid.times[_has_reading(grid, measured)]))
    if not len(steps) or len(steps) > (1 - LEAST_CLOSED) * np.ptp(steps):
        return clock
    for cycle, fewest in FEWEST_CYCLES.items():
        counts = np.bincount(steps % (cycle // step), minlength=cycle // step)
        is_open, closed = counts > OPEN * counts.max(), counts <= CLOSED * counts.max()
        if counts.max() >= fewest and closed.mean() >= LEAST_CLOSED and (is_open | closed).mean() >= 0.9:
            edges = np.flatnonzero(np.diff(np.tile(is_open, WEEK // cycle), prepend=False, append=False))
            grid.table.note(
                f"Readings keep to working hours, {is_open.mean() * 168:.3g} a week; the rest are skipped.",
                routine=True,
            )
            return replace(clock, hours=edges.reshape(-1, 2).tolist(), wall=clock.zone is not None)
    return clock


def without_closed_steps(grid: Grid, clock: Clock, positions: np.ndarray, measured: list[str]) -> np.ndarray:
    """Each row's step number, once blank rows in closed hours are dropped. Overtime keeps its rows."""
    steps = clock.whole_steps(grid.times)
    before, until = clock.worked(steps - 1), clock.worked(steps)
    kept = (until > before) | _has_reading(grid, measured)
    grid.take(kept)
    missed = np.minimum(before[kept][1:] - until[kept][:-1], np.diff(positions[kept]) - 1)
    return np.r_[0, np.cumsum(1 + missed.clip(0))]


def _has_reading(grid: Grid, measured: list[str]) -> np.ndarray:
    found = np.zeros(len(grid.times), bool)
    for name in measured:
        found |= ~np.isnan(grid.values.columns[name])
    return found
