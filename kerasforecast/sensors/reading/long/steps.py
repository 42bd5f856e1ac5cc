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
    are_stamps: bool = True  # whether they are the times at which tags were logged together

    def following(self, log: Log) -> np.ndarray:
        """For each entry, the first row that is not before it, which may be past its series' last."""
        rows = np.empty(len(log.at), np.int64)
        starts = np.flatnonzero(np.diff(log.series, prepend=-1))
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
            first, end = np.searchsorted(self.series, [log.series[start], log.series[start] + 1])
            rows[start:stop] = first + np.searchsorted(self.at[first:end], log.at[start:stop])
        return rows

    def standing(self, log: Log, lasts: float) -> np.ndarray:
        """For each row, the table's row of the latest entry, or -1. It is new, or less than `lasts` old."""
        index, following = np.arange(len(self.at)), self.following(log)
        latest = np.searchsorted(following, index, side="right") - 1
        age = self.at - log.at[latest]
        is_new = (following[latest] == index) & (age <= 1.5 * self.length)
        stands = (latest >= 0) & (log.series[latest] == self.series) & (is_new | (age < lasts))
        return np.where(stands, log.rows[latest], -1)


def for_readings(
    logs: Mapping[str, Log],
    layout: LongLayout,
    targets: list[str],
    times: pd.Index,
    trained: int,
    averaged: int,
) -> Steps:
    """`trained` is the length of a trained model's step and `averaged` that of --resample, or 0."""
    own = _own_step(logs, layout, targets)
    length = (own or averaged) if averaged else (trained or own)
    stamps = _stamps(logs.values(), length)
    if not isinstance(times, pd.DatetimeIndex) or not length or length >= 27 * DAY:
        return stamps
    # An export may open with each tag's last value from long before.
    begins = np.concatenate([log.at[int(tag in layout.on_change) :] for tag, log in logs.items()])
    if len(begins):
        inside = stamps.at >= begins.min() - LONGEST_GAP * length
        stamps = Steps(stamps.series[inside], stamps.at[inside], length)
    scanned = _scanned(logs, layout, length)
    if scanned and _are_shared(scans := _stamps(scanned, length)):
        return _with_later_steps(scans, stamps)
    if averaged:
        stamps.length = _finer_step(averaged, own if scanned else 0, stamps, len(logs))
    elif not trained and (near := spacing.round_step(0.95 * length)) <= 1.05 * length:
        stamps.length = near
    return _regular(stamps, times.tz, max(length, own, averaged), len(logs))


def for_plan(
    logs: Mapping[str, Log], layout: LongLayout, asked: list[np.ndarray], length: int, is_averaged: bool
) -> Steps:
    """`asked` has the instants that are wanted of each series, which are a step of `length` apart."""
    stamps = _stamps(logs.values(), length)
    if not any(map(len, asked)) or (len(_scanned(logs, layout, length)) == len(logs) and _are_shared(stamps)):
        return stamps
    parts = PARTS if is_averaged else 1
    before = np.arange(parts + 1) * (length // parts)  # one more, to take what is too old for the first
    at = [np.unique(times[:, None] - before) for times in asked]
    return Steps(
        np.repeat(np.arange(len(at)), list(map(len, at))), np.concatenate(at), length // parts, False
    )


def _own_step(logs: Mapping[str, Log], layout: LongLayout, targets: list[str]) -> int:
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


def _scanned(logs: Mapping[str, Log], layout: LongLayout, length: int) -> list[Log]:
    """The tags that have an entry at every step."""
    return [
        log
        for tag, log in logs.items()
        if tag not in layout.on_change and layout.gaps[tag] * SECOND < 1.5 * length
    ]


def _stamps(logs: Iterable[Log], length: int) -> Steps:
    series, at = (np.concatenate(part) for part in zip(*((log.series, log.at) for log in logs), strict=True))
    return _distinct(series, at, length)


def _distinct(series: np.ndarray, at: np.ndarray, length: int) -> Steps:
    order = np.lexsort((at, series))
    series, at = series[order], at[order]
    new = np.r_[True, (np.diff(series) != 0) | (np.diff(at) != 0)]
    return Steps(series[new], at[new], length)


def _are_shared(stamps: Steps) -> bool:
    """Whether the tags were logged together, so that their own stamps can be the rows."""
    gaps = np.diff(stamps.at)[np.diff(stamps.series) == 0]
    return bool((gaps < 0.6 * stamps.length).sum() <= 0.05 * len(gaps))


def _with_later_steps(scans: Steps, stamps: Steps) -> Steps:
    """Add the step that each of the `stamps` belongs to, where no scan follows it within a step or so."""
    length, last = scans.length, len(scans.at) - 1
    after = scans.following(Log(stamps.at, stamps.series, stamps.at))
    wait = scans.at[after.clip(max=last)] - stamps.at
    has_next = (after <= last) & (scans.series[after.clip(max=last)] == stamps.series)
    is_lone = ~has_next | (wait >= length)
    near = np.where(has_next, after, after - 1)[is_lone]
    at = stamps.at[is_lone] + (scans.at[near] - stamps.at[is_lone]) % length
    return _distinct(np.r_[scans.series, stamps.series[is_lone]], np.r_[scans.at, at], length)


def _finer_step(averaged: int, period: int, stamps: Steps, width: int) -> int:
    """The step at which to read tags off for averaging. `period` is 0 unless the busy tags have one."""
    cells = width * len(_distinct(stamps.series, stamps.at // averaged, averaged).at)
    if period and not averaged % period and cells * (averaged // period) <= MOST_CELLS:
        return period
    if averaged >= 27 * DAY:  # months differ in length, but are all made of hours
        return DAY // 24
    return averaged // max(
        (n for n in range(1, PARTS + 1) if not PARTS % n and cells * n <= MOST_CELLS), default=1
    )


def _regular(stamps: Steps, zone: object, silence: int, width: int) -> Steps:
    """Whole steps, but none while no tag has an entry for `LONGEST_GAP` times `silence`: the log was off."""
    length = stamps.length
    clock = Clock("fixed", length / SECOND, wall=zone is not None and not length % DAY)
    ends = spacing.bin_ends(clock, from_ticks(stamps.at, zone))
    filled = _distinct(stamps.series, spacing.instants(ends), length)
    gaps = np.diff(filled.at)
    bridged = (np.diff(filled.series) == 0) & (gaps <= (LONGEST_GAP + 1) * silence)
    counts = np.append(np.where(bridged, np.round(gaps / length), 1), 1).astype(np.int64)
    where = f"With a row {clock}, which --resample changes, the table"
    check_limit("rows", int(counts.sum()), where)
    check_limit("cells", int(counts.sum()) * width, where)
    source = np.repeat(np.arange(len(counts)), counts)
    ahead = np.arange(len(source)) - np.searchsorted(source, source)
    times = clock.shift(from_ticks(filled.at[source], zone), ahead)
    return Steps(filled.series[source], spacing.instants(times), length, False)
