"""The times at which a long table's tags are read off, and the entry that stands at each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.io.parsing.clock import DAY, SECOND, Clock, from_ticks
from kerasforecast.limits import check_limit
from kerasforecast.sensors.data import LongLayout
from kerasforecast.sensors.reading import spacing
from kerasforecast.sensors.reading.grid import LONGEST_GAP
from kerasforecast.sensors.reading.long.log import Log

PARTS = (
    60  # a period that is averaged is read off this many times, which weighs each value by how long it stood
)
MOST_CELLS = 30_000_000  # but fewer times, if the table would grow past this


@dataclass
class Steps:
    """The rows of the table to be made, by series and time."""

    series: np.ndarray
    at: np.ndarray
    length: int  # of a step

    def following(self, log: Log) -> np.ndarray:
        """For each entry, the first row that is not before it, which may be past its series' last."""
        rows = np.empty(len(log.at), np.int64)
        starts = np.flatnonzero(np.diff(log.series, prepend=-1))
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
            first, end = np.searchsorted(self.series, [log.series[start], log.series[start] + 1])
            rows[start:stop] = first + np.searchsorted(self.at[first:end], log.at[start:stop])
        return rows

    def standing(self, log: Log, lasts: float) -> np.ndarray:
        """For each row, the table's row of the latest entry if it is less than `lasts` old, or else -1."""
        latest = np.searchsorted(self.following(log), np.arange(len(self.at)), side="right") - 1
        age = self.at - log.at[latest]
        stands = (latest >= 0) & (log.series[latest] == self.series) & (age >= 0) & (age < lasts)
        return np.where(stands, log.rows[latest], -1)


def own_step(logs: Mapping[str, Log], layout: LongLayout, targets: list[str]) -> int:
    """The usual gap among the busier half of the tags, or a target's if that is shorter."""
    timed = [tag for tag in logs if layout.gaps[tag]]
    if not timed:
        return 0
    least = np.median([len(logs[tag].at) for tag in timed])
    busy = [tag for tag in timed if len(logs[tag].at) >= least]
    busy = [tag for tag in busy if tag not in layout.on_change] or busy

    def step(tag: str) -> int:
        gap = round(layout.gaps[tag] * SECOND)
        return spacing.round_step(gap) if tag in layout.on_change else gap

    return min([sorted(map(step, busy))[(len(busy) - 1) // 2], *(step(t) for t in targets if t in timed)])


def stamps_of(logs: Iterable[Log], length: int) -> Steps:
    series, at = (np.concatenate(part) for part in zip(*((log.series, log.at) for log in logs), strict=True))
    return _distinct(series, at, length)


def _distinct(series: np.ndarray, at: np.ndarray, length: int) -> Steps:
    order = np.lexsort((at, series))
    series, at = series[order], at[order]
    new = np.r_[True, (np.diff(series) != 0) | (np.diff(at) != 0)]
    return Steps(series[new], at[new], length)


def are_shared(stamps: Steps) -> bool:
    """Whether the tags were logged together, so that their own stamps can be the rows."""
    gaps = np.diff(stamps.at)[np.diff(stamps.series) == 0]
    return bool((gaps < 0.6 * stamps.length).sum() <= 0.05 * len(gaps))


def finer_step(averaged: int, period: int, stamps: Steps, width: int) -> int:
    """The step at which to read tags off for averaging. `period` is 0 unless the busy tags have one."""
    periods = len(np.unique(stamps.at // averaged)) * (1 + int(stamps.series.max()))
    if period and not averaged % period and periods * width * (averaged // period) <= MOST_CELLS:
        return period
    fitting = [n for n in range(1, PARTS + 1) if not PARTS % n and periods * width * n <= MOST_CELLS]
    return averaged // max(fitting, default=1)


def regular(stamps: Steps, zone: object, silence: int, width: int) -> Steps:
    """Whole steps, but none while no tag has an entry for `LONGEST_GAP` times `silence`: the log was off."""
    length = stamps.length
    clock = Clock("fixed", length / SECOND, wall=zone is not None and not length % DAY)
    ends = _distinct(
        stamps.series, spacing.instants(spacing.bin_ends(clock, from_ticks(stamps.at, zone))), length
    )
    gaps = np.diff(ends.at)
    bridged = (np.diff(ends.series) == 0) & (gaps <= (LONGEST_GAP + 1) * silence)
    counts = np.append(np.where(bridged, np.round(gaps / length), 1), 1).astype(np.int64)
    where = f"With a row {clock}, which --resample changes, the table"
    check_limit("rows", int(counts.sum()), where)
    check_limit("cells", int(counts.sum()) * width, where)
    source = np.repeat(np.arange(len(counts)), counts)
    ahead = np.arange(len(source)) - np.searchsorted(source, source)
    times: pd.Index = clock.shift(from_ticks(ends.at[source], zone), ahead)
    return Steps(ends.series[source], spacing.instants(times), length)
