"""How each column is usually read: how often, how long it keeps one value, and where it cannot go."""

from dataclasses import dataclass

import numpy as np

from kerasforecast.sensors.data import Readings

NEVER = 10**6  # rows
SHORTEST_FREEZE = 6  # equal readings


@dataclass(frozen=True)
class Habit:
    spacing: int  # the usual rows from one reading to the next
    overdue: int  # the age, in rows, from which the last reading is too old
    longest: int  # the longest run of one value that is believed
    rests: list[float]  # values at which it may stay for any time, such as 0
    held: bool = False  # each result is repeated until the next


def habit_of(data: Readings, column: str, rows: np.ndarray) -> Habit:
    """`rows` are the row numbers to learn from."""
    rows = rows[~np.isnan(data.values.columns[column][rows])]
    values, is_target = data.values.columns[column][rows], column in data.columns.targets
    if len(rows) < 2:
        return Habit(1, NEVER, NEVER, [])
    firsts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    runs = np.diff(firsts, append=len(values))
    on_change = column in data.columns.long.on_change  # its historian logs nothing while it stands still
    held = is_target and not on_change and _is_held(values[firsts], runs)
    rows = rows[firsts] if held else rows
    # Where each batch has one sample, the next is in another stretch.
    within = np.diff(data.stretch[rows]) == 0
    gaps = np.diff(rows)[within] if within.mean() > 0.5 else np.diff(rows)
    spacing, overdue = int(np.median(gaps)), 2 * int(np.quantile(gaps, 0.95)) + 1
    if held or (is_target and spacing > 1):
        return Habit(spacing, overdue, 1, [], held)
    if on_change or column in data.columns.known:
        return Habit(spacing, overdue, NEVER, [])
    return Habit(spacing, overdue, *_longest_run(values[firsts], runs))


def rests_at_zero(values: np.ndarray) -> bool:
    """Whether a quantity is never negative and often all but zero, as a flow or the sun's power is."""
    values = values[~np.isnan(values)]
    return bool(len(values) and values.min() >= 0 and np.mean(values <= 0.005 * values.max()) >= 0.01)


def keeps_drifting(values: np.ndarray) -> bool:
    """Whether values, in time order, keep leaving the range of those before, as a counter's do."""
    values = values[~np.isnan(values)]
    if len(values) < 8:
        return False
    quarters = np.array_split(values, 4)
    earlier = (np.concatenate(quarters[:count]) for count in (2, 3))
    return all(
        np.mean((later < before.min()) | (later > before.max())) > 0.6
        for before, later in zip(earlier, quarters[2:], strict=True)
    )


def _is_held(values: np.ndarray, runs: np.ndarray) -> bool:
    """A coarse sensor repeats itself too, but moves a notch at a time. A switch has few values."""
    if np.mean(runs > 1) < 0.9 or len(np.unique(values)) < 8:
        return False
    jumps = np.abs(np.diff(values))
    return bool(np.mean(jumps < 1.5 * jumps.min()) < 0.5)


def _longest_run(values: np.ndarray, runs: np.ndarray) -> tuple[int, list[float]]:
    """Twice the longest runs that are common, and the values whose long runs are rests."""
    long = runs >= SHORTEST_FREEZE
    found, which, count = np.unique(values[long], return_inverse=True, return_counts=True)
    share = np.bincount(which, runs[long], len(found)) / runs.sum()
    # A set point is ramped and held anywhere. A noisy reading stands still only at the ends of its range.
    is_smooth = np.count_nonzero(np.diff(np.sign(np.diff(values)))) < 0.2 * len(values)
    may_rest = is_smooth | (found == values.min()) | (found == values.max())
    rests = found[(found == 0) | (may_rest & (count >= 3) & (share >= 0.02))][:8]
    runs = runs[~np.isin(values, rests)]
    if not len(runs):
        return NEVER, []
    longest = 2 * int(np.quantile(runs, 0.99)) + SHORTEST_FREEZE - 3
    beyond = runs[runs > longest]
    if is_smooth and len(beyond) >= 3 and beyond.sum() > 0.2 * runs.sum():
        longest = 2 * int(beyond.max())
    return longest, rests.tolist()
