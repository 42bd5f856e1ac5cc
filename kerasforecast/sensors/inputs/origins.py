"""Finding rows in a plant's readings: origins, the last observed row, the same time a season ago."""

import numpy as np

from kerasforecast.io.parsing.clock import Clock
from kerasforecast.sensors.data import Readings

DAY_SECONDS = 86_400


def target_values(data: Readings) -> np.ndarray:
    return np.column_stack([data.values.columns[name] for name in data.columns.targets])


def measured_rows(data: Readings) -> np.ndarray:
    """A mask of the rows with a reading. A plan is none, but a soft sensor has no plan."""
    measured, columns = np.zeros(len(data.times), bool), data.columns
    for name in (*columns.targets, *columns.past, *([] if data.horizon else columns.known)):
        if name not in columns.categorical:
            measured |= ~np.isnan(data.values.columns[name])
    return measured


def last_observed(data: Readings) -> np.ndarray:
    """Each series' last row with a reading, or -1. Later rows hold only what is known ahead."""
    last = np.full(len(data.series_names), -1)
    rows = np.flatnonzero(measured_rows(data))
    np.maximum.at(last, data.series[rows], rows)
    return last


def observed_rows(data: Readings) -> np.ndarray:
    """A mask of the rows up to each series' last reading."""
    return np.arange(len(data.times)) <= last_observed(data)[data.series]


def history_length(data: Readings, rows: np.ndarray) -> np.ndarray:
    """How many unbroken rows end at each of `rows`."""
    return rows - np.searchsorted(data.stretch, data.stretch[rows]) + 1


def origins_within(data: Readings, period: np.ndarray, shortest: int) -> np.ndarray:
    """Rows with a reading that end `shortest` unbroken rows, and whose horizon lies in the mask `period`."""
    origins = np.flatnonzero(measured_rows(data)[: max(0, len(period) - data.horizon)])
    ends = origins + data.horizon
    whole = history_length(data, ends) >= shortest + data.horizon
    return origins[whole & period[origins + bool(data.horizon)] & period[ends]]


def subsample(origins: np.ndarray, most: int) -> np.ndarray:
    """At most `most` origins. They are drawn, as a fixed stride could fall in step with a daily cycle."""
    return (
        origins
        if len(origins) <= most
        else np.sort(np.random.default_rng(0).choice(origins, most, replace=False))
    )


def in_runs(origins: np.ndarray, most: int, length: int) -> np.ndarray:
    """About `most` origins at most, in evenly spread runs of `length` or more."""
    if len(origins) <= most:
        return origins
    count = max(1, most // length)
    middles = (np.arange(count) + 0.5) * len(origins) / count
    return origins[np.unique((middles[:, None] + np.arange(most // count) - most / count / 2).astype(int))]


def season_of(clock: Clock) -> int | None:
    """The steps in the shortest calendar cycle that holds two or more: a day, a week or a year."""
    if clock.seconds is None:
        return None
    if clock.hours:
        working = np.concatenate([np.arange(*run) for run in clock.hours])
        return max(2, round(len(working) / len(np.unique(working * clock.seconds // DAY_SECONDS))))
    week = 5 * DAY_SECONDS if clock.kind == "business" else 7 * DAY_SECONDS
    steps = next(
        (
            cycle / clock.seconds
            for cycle in (DAY_SECONDS, week, 365.25 * DAY_SECONDS)
            if cycle >= 2 * clock.seconds
        ),
        None,
    )
    return None if steps is None else round(steps)


def strongest_cycle(values: np.ndarray, longest: int) -> int:
    """For rows without a calendar: the lag, from 2 up, at which a series' changes repeat best."""
    changes = np.nan_to_num(np.diff(values[-50_000:]))
    lags = range(2, max(3, min(longest, len(changes) // 3) + 1))
    return max(lags, key=lambda lag: changes[lag:] @ changes[:-lag])


def season_lags(steps: list[int], season: int) -> np.ndarray:
    """For each step ahead, how many rows before the origin the same point of the season last came."""
    return -np.array(steps) % season
