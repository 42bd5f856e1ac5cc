from dataclasses import dataclass
from typing import Any, cast

import pandas as pd

from kerasforecast.estimators.base import Estimator
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.task import TASK


@dataclass(kw_only=True, eq=False)
class WellForecaster(Estimator, WellOptions):
    """Forecasts the monthly volumes of every well in a field.

        model = WellForecaster(wells="wells.csv", horizon=3, known="injection").fit("production.csv")
        model.predict("production.csv", future="plan.csv")

    The parameters are those of `Estimator` and of `WellOptions`.
    """

    task = TASK

    def sensitivities(self, data: Any, **options: Any) -> pd.DataFrame:
        """For each link, the extra oil that the model expects from one more unit of injection."""
        return cast(Any, self._trained()).sensitivities(self._read_new(data, options))

    def _recall_files(self, state: dict[str, Any]) -> None:
        layout = state["layout"]
        used = {"wells": layout["positions"] or layout["static"], "connections": layout["connections"]}
        self._lost_files = [name for name, content in used.items() if content]
