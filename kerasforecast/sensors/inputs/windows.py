"""Cutting a model's inputs out of the readings, a batch at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.batches import ages
from kerasforecast.sensors.inputs.origins import history_length
from kerasforecast.sensors.inputs.schema import InputSchema

CELLS_A_BATCH = 1_000_000


class Windows:
    """Rows before a series' start or a long gap are blanks. Unknown labels and series are ""."""

    def __init__(self, data: Readings, schema: InputSchema) -> None:
        self.data, self.schema = data, schema
        # Numbers skip the frame, whose upkeep would be a third of a single forecast's time.
        self._tables = {
            name: self.table(data.frame if name.endswith("categories") else data.values.columns, name)
            for name in schema.inputs
        }
        self.targets = self._tables["readings"][:, : len(schema.columns.targets)]
        self._seconds = schema.wall_seconds(data.times) if schema.calendar else None
        self._ages = ages(data) if schema.batch_length else None
        trained = set(schema.series)
        self._series = np.array([name if name in trained else "" for name in data.series_names], object)

    def table(self, frame: pd.DataFrame | Arrays, name: str) -> np.ndarray:
        """The columns of the input `name`, as `[rows, columns]`."""
        columns = self.schema.inputs[name]
        if not name.endswith("categories"):
            return np.stack([np.asarray(frame[column], "float64") for column in columns], axis=1)
        labels = [self.schema.labels[column] for column in columns]
        codes = [
            pd.Index(known).get_indexer(frame[column].astype(str))
            for column, known in zip(columns, labels, strict=True)
        ]
        return np.stack(
            [np.array(known, object)[code.clip(0)] for known, code in zip(labels, codes, strict=True)], axis=1
        )

    def latest(self, table: np.ndarray, origins: np.ndarray, length: int) -> np.ndarray:
        """The `length` rows of `table` that end at each origin."""
        lags = np.arange(length)[::-1]
        rows = table[(origins[:, None] - lags).clip(0)]
        rows[lags >= history_length(self.data, origins)[:, None]] = "" if table.dtype == object else np.nan
        return rows

    def past(self, origins: np.ndarray, length: int) -> Arrays:
        """The inputs that end at the origins."""
        request = {
            name: table[origins] if name.startswith("static") else self.latest(table, origins, length)
            for name, table in self._tables.items()
            if not name.startswith("known")
        }
        if self.schema.series:
            request["series"] = self._series[self.data.series[origins]]
        if self._ages is not None:
            request["age"] = self._ages[origins]
        return request

    def seconds(self, origins: np.ndarray, steps: np.ndarray) -> Arrays:
        """The "times" of some steps from each origin, if any are taken. A blank row's does not matter."""
        return {} if self._seconds is None else {"times": self._seconds[(origins[:, None] + steps).clip(0)]}

    def request(self, origins: np.ndarray) -> Arrays:
        """The saved model's inputs, for origins whose horizon lies within the data."""
        schema = self.schema
        return self._inputs(origins, schema.history, first_timed=1 - schema.history)

    def window(self, origins: np.ndarray) -> Arrays:
        """The inputs of a single forecast, without the rows that the saved model checks itself on."""
        return self._inputs(origins, self.schema.lookback, first_timed=0)

    def actual(self, origins: np.ndarray) -> np.ndarray:
        """`[origins, steps, targets]`, with NaN where nothing was measured."""
        return self.targets[origins[:, None] + self.schema.steps]

    def batches(self, origins: np.ndarray) -> Iterator[np.ndarray]:
        width = sum(table.shape[1] for table in self._tables.values())
        size = int(
            np.clip(CELLS_A_BATCH // ((self.schema.lookback + 8 * self.schema.horizon) * width), 1, 1024)
        )
        return (origins[start : start + size] for start in range(0, len(origins), size))

    def _inputs(self, origins: np.ndarray, length: int, first_timed: int) -> Arrays:
        schema = self.schema
        rows = origins[:, None] + np.arange(1, schema.horizon + 1)
        ahead = {name: table[rows] for name, table in self._tables.items() if name.startswith("known")}
        timed = np.arange(first_timed, schema.horizon + 1) if schema.memory else np.array(schema.steps)
        return self.past(origins, length) | ahead | self.seconds(origins, timed)
