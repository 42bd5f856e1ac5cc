"""Which rows train, validate and test, in time order, and how far back a forecast reads."""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.batches import batch_order
from kerasforecast.sensors.inputs.origins import observed_rows, origins_within, season_of, target_values

TRAIN, VALIDATION, TEST, UNUSED = range(4)
TEST_SHARE = 0.2
VALIDATION_SHARE = 1 / 8  # of what is not held out: a tenth of all rows, as a rule
FOLDS = 5
SHORTEST_LOOKBACK = 4
FEWEST_WINDOWS = 5  # to train on, and to validate on


@dataclass(frozen=True)
class Split:
    """An origin is the last row that a forecast reads. Its part is the one that holds its horizon."""

    lookback: int
    shortest: int  # the fewest unbroken rows that are forecast from
    parts: np.ndarray  # of each row
    places: np.ndarray  # of each row, in the order in which the parts follow one another
    batches: bool
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @property
    def training_rows(self) -> np.ndarray:
        return self.parts == TRAIN

    @property
    def seen_rows(self) -> np.ndarray:
        """A mask of all that is learned from."""
        return self.parts <= VALIDATION

    @property
    def seen(self) -> np.ndarray:
        return np.union1d(self.train, self.validation)

    def folds(self, origins: np.ndarray) -> np.ndarray:
        """Which of `FOLDS` stretches each origin lies in. The validation period, if any, is 0."""
        first = int(len(self.validation) > 0)
        edges = np.quantile(self.places[self.train], np.arange(1, FOLDS - first) / (FOLDS - first))
        return np.where(
            np.isin(origins, self.validation), 0, first + np.searchsorted(edges, self.places[origins])
        )


def split(data: Readings, recipe: str, test_size: float | None) -> Split:
    if not data.columns.targets:
        raise InputError(
            f"Name a column to forecast with --target. There are: {', '.join(data.frame.columns)}."
        )
    order = batch_order(data)
    parts, places = _by_time(data, test_size) if order is None else _by_batch(data, order, test_size)
    for name, values in zip(data.columns.targets, target_values(data)[parts == TRAIN].T, strict=True):
        if np.isnan(values).all():
            raise InputError(
                f"The target {name!r} has no reading in the training period, the first 70% or so."
            )
    lookback = data.lookback or _lookback(data, recipe, parts == TRAIN)
    shortest = lookback if recipe == "paper" else 1
    train, validation, test = (
        origins_within(data, parts == part, shortest) for part in (TRAIN, VALIDATION, TEST)
    )
    train, validation = (with_a_reading(data, origins) for origins in (train, validation))
    for name, origins in (("training", train), ("validation", validation), ("test", test)):
        if not len(origins) and (name != "test" or test_size != 0):
            raise InputError(
                f"The {name} period has no unbroken {shortest + data.horizon} rows ({shortest} to look back "
                f"on and {data.horizon} to forecast) that end in a reading of the target. A window stays "
                "within one series, and crosses no long gap. Lower --lookback or --horizon, or add data."
            )
    return Split(lookback, shortest, parts, places, order is not None, train, validation, test)


def everything(data: Readings, scored: Split) -> Split:
    """All rows for training, to refit on."""
    rows = scored.parts != UNUSED
    train = with_a_reading(data, origins_within(data, rows, scored.shortest))
    return replace(
        scored, parts=np.where(rows, TRAIN, UNUSED), train=train, validation=train[:0], test=train[:0]
    )


def with_a_reading(data: Readings, origins: np.ndarray) -> np.ndarray:
    """Those origins whose steps hold a reading of some target."""
    before = np.append(0, np.cumsum(~np.isnan(target_values(data)).all(axis=1)))
    return origins[before[origins + data.horizon + 1] > before[origins + data.steps[0]]]


def _by_time(data: Readings, test_size: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's part, and its place."""
    used = observed_rows(data)
    parts, places = np.full(len(used), UNUSED), np.ones(len(used))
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
    parts[used], places[used] = (place[:, None] >= cuts).sum(axis=1), place / lengths
    return parts, places


def _by_batch(data: Readings, order: np.ndarray, test_size: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Whole batches are held out. A size that is a count of rows comes to the nearest number of them."""
    count, usual = len(order), np.median(np.bincount(data.series))
    size = TEST_SHARE if test_size is None else test_size
    test = max(int(size > 0), round(size * count if size < 1 else size if size < count else size / usual))
    wanted = data.validation_size / usual if data.validation_size else (count - test) * VALIDATION_SHARE
    validation = max(1, round(wanted))
    if count - test - validation < 1:
        raise InputError(
            f"The {count} series are batches, which are held out whole. With {test} to test on and "
            f"{validation} to validate on, none is left to train on. Lower --test-size."
        )
    places = order[data.series]
    parts = (places[:, None] >= [count - test - validation, count - test]).sum(axis=1)
    return np.where(observed_rows(data), parts, UNUSED), places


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
    stretch = data.stretch[training]
    usual = int(np.median(np.bincount(stretch)[stretch]))
    return max(SHORTEST_LOOKBACK, min(wanted, (usual - data.horizon) // 4))
