from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.docstrings import documented
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.table import IMPORTANCE
from kerasforecast.sensors.task import TASK, examples_by_part

if TYPE_CHECKING:
    import pandas as pd
    import tensorflow as tf


@documented
@dataclass(kw_only=True, eq=False)
class SensorForecaster(Estimator, SensorOptions):
    """Forecasts a plant's readings.

    Example:
        >>> from kerasforecast.sensors.furnace import furnace
        >>> table = furnace(rows=600)["furnace"]
        >>> model = SensorForecaster(target="displacement", horizon=4, epochs=1).fit(table)
        >>> model.predict(table)["step"].tolist()
        [1, 2, 3, 4]
    """

    task = TASK

    @property
    def importance_(self) -> pd.DataFrame:
        """Which inputs the model leaned on in the test period: the run's importance.csv."""
        if IMPORTANCE not in self.evaluation_.files:
            raise AttributeError("This run has no importance_: it had no test period, or predates the table.")
        return self.evaluation_.files[IMPORTANCE]()

    def dataset(self, data: Any, part: str = "train", batch_size: int = 128) -> tf.data.Dataset:
        """The windows of one part of the split, for a training loop of your own. It needs no `fit`.

        Each batch is `(inputs, actual)`, in your units, with NaN for blanks. `inputs` is the dict that
        `keras_model` takes, and `actual` is `[batch, steps, targets]`.

        Args:
            data: What `fit` takes.
            part: "train", which is shuffled, "validation" or "test".
            batch_size: How many windows a batch holds.

        Example:
            >>> for inputs, actual in model.dataset(table).take(1):  # doctest: +SKIP
            ...     print(inputs["readings"].shape, actual.shape)
        """
        from kerasforecast.training.datasets import dataset

        data = self._as_read(data)
        return dataset(*examples_by_part(data, self._config()), part, batch_size, self.seed)
