from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from kerasforecast.estimators.base import Estimator, is_read
from kerasforecast.estimators.docstrings import documented
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.task import TASK, examples_by_part

if TYPE_CHECKING:
    import tensorflow as tf


@documented
@dataclass(kw_only=True, eq=False)
class WellForecaster(Estimator, WellOptions):
    """Forecasts the monthly volumes of every well in a field.

    Example:
        >>> from kerasforecast.wells.simulator import waterflood
        >>> field = waterflood(wells=9, months=36)
        >>> model = WellForecaster(wells=field["wells"], horizon=3, epochs=1).fit(field["production"])
        >>> model.predict(field["production"])["step"].unique().tolist()
        [1, 2, 3]
    """

    task = TASK

    def dataset(self, data: Any, part: str = "train", batch_size: int = 4) -> tf.data.Dataset:
        """The windows of one part of the split, for a training loop of your own. It needs no `fit`.

        Each batch is `(inputs, actual)`, in your units, with NaN for blanks. `inputs` is the dict that
        `keras_model` takes, and `actual` is `[batch, wells, steps, targets]`.

        Args:
            data: What `fit` takes.
            part: "train", which is shuffled, "validation" or "test".
            batch_size: How many windows a batch holds.

        Example:
            >>> for inputs, actual in model.dataset(table).take(1):  # doctest: +SKIP
            ...     print(inputs["history"].shape, actual.shape)
        """
        from kerasforecast.training.datasets import dataset

        data = data if is_read(data) else self.read(data)
        return dataset(*examples_by_part(data, self._config()), part, batch_size, self.seed)

    def sensitivities(self, data: Any, **options: Any) -> pd.DataFrame:
        """For each link, the extra oil that the model expects from one more unit of injection.

        Args:
            data: The field's history, as for `predict`.
            **options: As for `predict`.

        Example:
            >>> model.sensitivities("production.csv").head()  # doctest: +SKIP
        """
        from kerasforecast.wells.scoring.sensitivity import sensitivities

        return sensitivities(self._trained(), self._read_new(data, options)[0])

    def _recall_tables(self, schema: WellSchema) -> list[str]:
        locations = schema.locations
        used = {"wells": locations.positions or locations.static, "connections": locations.connections}
        return [name for name, content in used.items() if content]
