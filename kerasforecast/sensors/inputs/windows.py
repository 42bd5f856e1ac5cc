"""Cutting a model's inputs out of the readings, a batch at a time."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kerasforecast.core.arrays import joined
from kerasforecast.core.protocol import Arrays, Runtime
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.origins import target_values
from kerasforecast.sensors.inputs.schema import InputSchema

CELLS_A_BATCH = 1_000_000


class Windows:
    """Labels and series that training never saw become "", the model's word for unknown."""

    def __init__(self, data: Readings, schema: InputSchema) -> None:
        self.data, self.schema = data, schema
        self.targets = target_values(data)
        # Numbers skip the frame, whose upkeep would be a third of a single forecast's time.
        self._tables = {
            name: self.table(data.frame if name.endswith("categories") else data.values.columns, name)
            for name in schema.inputs
        }
        self._seconds = schema.wall_seconds(data.times) if schema.calendar else None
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

    def past(self, origins: np.ndarray) -> Arrays:
        """The inputs that end at the origins."""
        rows = origins[:, None] + np.arange(1 - self.schema.lookback, 1)
        request = {
            name: table[origins if name.startswith("static") else rows]
            for name, table in self._tables.items()
            if not name.startswith("known")
        }
        if self.schema.series:
            request["series"] = self._series[self.data.series[origins]]
        return request

    def request(self, origins: np.ndarray) -> Arrays:
        """All inputs, for origins whose horizon lies within the data."""
        rows = origins[:, None] + np.arange(1, self.schema.horizon + 1)
        ahead = {name: table[rows] for name, table in self._tables.items() if name.startswith("known")}
        if self._seconds is not None:
            ahead["times"] = self._seconds[origins[:, None] + self.schema.steps]
        return self.past(origins) | ahead

    def actual(self, origins: np.ndarray) -> np.ndarray:
        """`[origins, steps, targets]`, with NaN where nothing was measured."""
        return self.targets[origins[:, None] + self.schema.steps]

    def example(self, origins: np.ndarray) -> Arrays:
        """What the trainer takes: the request, with the answer."""
        return self.request(origins) | {"actual": self.actual(origins)}

    def batches(self, origins: np.ndarray) -> Iterator[np.ndarray]:
        width = sum(table.shape[1] for table in self._tables.values())
        size = int(
            np.clip(CELLS_A_BATCH // ((self.schema.lookback + 8 * self.schema.horizon) * width), 1, 1024)
        )
        return (origins[start : start + size] for start in range(0, len(origins), size))

    def each_batch(self, run: Runtime, origins: np.ndarray) -> Iterator[Arrays]:
        return (run(self.example(batch)) for batch in self.batches(origins))

    def map(self, run: Runtime, origins: np.ndarray) -> Arrays:
        """What `run` makes of the windows at `origins`, a batch at a time."""
        return joined(list(self.each_batch(run, origins)))
