"""Telling whether the series are batches: runs of one recipe, each from its start to its end."""

import numpy as np
import pandas as pd

from kerasforecast.sensors.data import Readings

FEWEST_BATCHES = 5
LONGEST_BATCH = 10_000  # rows
ALIKE = 0.3  # the share of a batch's variance that the others' course explains


def ages(data: Readings) -> np.ndarray:
    """Each row's number within its series."""
    return np.arange(len(data.series)) - np.searchsorted(data.series, data.series)


def batch_order(data: Readings) -> np.ndarray | None:
    """Each series' place among the batches, by its start or else in the file. None if they are no batches."""
    count = len(data.series_names)
    firsts = np.searchsorted(data.series, np.arange(count))
    if count < FEWEST_BATCHES or np.median(np.bincount(data.series)) > LONGEST_BATCH:
        return None
    starts, ends = data.times[firsts], data.times[np.append(firsts[1:], len(data.series)) - 1]
    if data.clock.seconds is not None and np.mean(ends >= starts.max()) > 0.5:
        return None  # they run side by side, and what they share is the calendar
    in_file = firsts if data.first_rows is None else data.first_rows
    order = np.lexsort((in_file, pd.factorize(starts, sort=True)[0])).argsort()
    early = order[data.series] < max(4, 0.7 * count)  # the test has no say
    age, series = ages(data)[early], data.series[early]

    def alike(name: str) -> float:
        """The R² of each batch's course from the mean of the others."""
        values = pd.Series(data.values.columns[name][early])
        values -= values.groupby(series).transform("mean")
        by_age = values.groupby(age)
        others = (by_age.transform("sum") - values) / (by_age.transform("count") - 1).clip(lower=1)
        return 1 - ((values - others) ** 2).sum() / total if (total := (values**2).sum()) else 0.0

    columns = data.columns
    sensors = [alike(name) for name in columns.past[:20] if name not in columns.categorical]
    return order if max(*map(alike, columns.targets), np.median(sensors or [0])) > ALIKE else None
