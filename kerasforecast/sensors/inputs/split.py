"""Which rows train, validate and test, in time order, and how far back a forecast reads."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.origins import observed_rows, origins_within, season_of, target_values

TRAIN, VALIDATION, TEST, UNUSED = range(4)
TEST_SHARE = 0.2
VALIDATION_SHARE = 1 / 8  # of what is not held out: a tenth of all rows, as a rule
SHORTEST_LOOKBACK = 4
FEWEST_WINDOWS = 5  # to train on, and to validate on


@dataclass(frozen=True)
class Split:
    """An origin is the last row that a forecast reads. Its part is the one that holds its horizon."""

    lookback: int
    training_rows: np.ndarray  # a mask
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray


def split(data: Readings, recipe: str, test_size: float | None) -> Split:
    if not data.columns.targets:
        raise InputError(
            f"Name a column to forecast with --target. There are: {', '.join(data.frame.columns)}."
        )
    parts = _parts(data, test_size)
    training = parts == TRAIN
    targets = target_values(data)
    for name, values in zip(data.columns.targets, targets[training].T, strict=True):
        if np.isnan(values).all():
            raise InputError(
                f"The target {name!r} has no reading in the training period, the first 70% or so."
            )
    lookback = data.lookback or _lookback(data, recipe, training)
    measured = ~np.isnan(targets).all(axis=1)
    train, validation, test = (
        origins_within(data, parts == part, lookback) for part in (TRAIN, VALIDATION, TEST)
    )
    train, validation = (with_a_reading(data, origins, measured) for origins in (train, validation))
    for name, origins in (("training", train), ("validation", validation), ("test", test)):
        if not len(origins) and (name != "test" or test_size != 0):
            raise InputError(
                f"The {name} period has no unbroken {lookback + data.horizon} rows ({lookback} to look back "
                f"on and {data.horizon} to forecast) that end in a reading of the target. A window stays "
                "within one series, and crosses no long gap. Lower --lookback or --horizon, or add data."
            )
    return Split(lookback, training, train, validation, test)


def everything(data: Readings, lookback: int) -> Split:
    """All rows for training, to refit on."""
    rows = observed_rows(data)
    measured = ~np.isnan(target_values(data)).all(axis=1)
    train = with_a_reading(data, origins_within(data, rows, lookback), measured)
    return Split(lookback, rows, train, train[:0], train[:0])


def with_a_reading(data: Readings, origins: np.ndarray, measured: np.ndarray) -> np.ndarray:
    total = np.cumsum(measured)
    return origins[total[origins + data.horizon] > total[origins + data.steps[0] - 1]]


def _parts(data: Readings, test_size: float | None) -> np.ndarray:
    used = observed_rows(data)
    parts = np.full(len(used), UNUSED)
    if data.columns.time:
        # One cut for all series, or one series' training could see the time of another's test.
        place, times = pd.factorize(data.times[used], sort=True)
        lengths = np.full(len(place), len(times))
    else:
        series = data.series[used]
        place = np.arange(len(series)) - np.searchsorted(series, series)
        lengths = np.bincount(series)[series]
    _require_length(data, int(lengths.max(initial=0)), test_size)
    distinct, which = np.unique(lengths, return_inverse=True)
    cuts = np.array([_cuts(data, int(length), test_size) for length in distinct])[which]
    parts[used] = (place[:, None] >= cuts).sum(axis=1)
    return parts


def _cuts(data: Readings, length: int, test_size: float | None) -> tuple[int, int]:
    """Where validation starts, and where the test does."""
    size = TEST_SHARE if test_size is None else test_size
    if 1 <= size < data.horizon:
        raise InputError(
            f"--test-size {size:g} is shorter than the horizon, {data.horizon}: nothing to score."
        )
    test = max(round(length * size), data.horizon) if 0 < size < 1 else int(size)
    rest = length - test
    validation = data.validation_size or round(rest * VALIDATION_SHARE)
    return rest - max(validation, data.horizon + FEWEST_WINDOWS - 1), rest


def _require_length(data: Readings, length: int, test_size: float | None) -> None:
    lookback = data.lookback or SHORTEST_LOOKBACK
    training = lookback + data.horizon + FEWEST_WINDOWS - 1
    if _cuts(data, length, test_size)[0] >= training:
        return
    needed = bisect_left(range(2**60), training, key=lambda rows: _cuts(data, rows, test_size)[0])
    validation, test = _cuts(data, needed, test_size)
    raise InputError(
        f"The series is too short: it has {length:,} rows and needs {needed:,}. That is {validation:,} to "
        f"train on ({FEWEST_WINDOWS} windows that look back {lookback} rows and forecast {data.horizon}), "
        f"{test - validation:,} to validate on and {needed - test:,} to test on. "
        "Give more data, or lower --horizon, --lookback or --test-size."
    )


def _lookback(data: Readings, recipe: str, training: np.ndarray) -> int:
    if recipe == "paper":
        if data.columns.stages:
            return 1
        wanted = 24
    else:
        season = season_of(data.clock) or 0
        wanted = max(96, min(4 * data.horizon, 512), season if season <= 512 else 0)
        # A lab value must still be in the window when the next one is due.
        for values in target_values(data)[training].T:
            gaps = np.diff(np.flatnonzero(~np.isnan(values)))
            wanted = max(wanted, min(3 * int(np.median(gaps)), 2_000) if len(gaps) else 0)
    stretch = data.stretch[training]
    usual = int(np.median(np.bincount(stretch)[stretch]))
    return max(SHORTEST_LOOKBACK, min(wanted, (usual - data.horizon) // 4))
