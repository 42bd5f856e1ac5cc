"""A trained well model: new data in, tables out."""

from typing import Any

import keras
import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays, Evaluation, TensorDoc
from kerasforecast.errors import InputError, warn
from kerasforecast.training.runner import Runner, finite, joined
from kerasforecast.wells.assembly.model import describe
from kerasforecast.wells.data import Field, Locations, WellColumns
from kerasforecast.wells.fitting.gains import WEAK_EVIDENCE
from kerasforecast.wells.inputs import checks
from kerasforecast.wells.inputs.requests import Requests
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field
from kerasforecast.wells.scoring.evaluate import evaluate
from kerasforecast.wells.scoring.sensitivity import sensitivities
from kerasforecast.wells.table import forecast_table


class WellPredictor:
    def __init__(self, keras_model: keras.Model, state: dict[str, Any]) -> None:
        self.keras_model, self.state = keras_model, state
        self.columns, self.locations = WellColumns(**state["columns"]), Locations(**state["layout"])
        self._run = Runner(keras_model)

    def read(self, source: Any, options: WellOptions) -> Field:
        return reread_field(source, options, self.columns, self.locations, self.state["horizon"])

    def predict(self, data: Field, future: Any = None) -> pd.DataFrame:
        requests = self._planned(data, future)
        origins = np.array([len(data.months) - 1])
        return forecast_table(requests.field, origins, self.reply(requests.at(origins)))

    def request(self, data: Field, future: Any = None) -> Arrays:
        return self._planned(data, future).at([len(data.months) - 1])

    def reply(self, request: Arrays) -> Arrays:
        return finite(self._run(request), "Look for absurd values with `inspect`.")

    def roll(self, field: Field, origins: np.ndarray) -> Arrays:
        """The replies from past origins, with what then happened as the plan."""
        return joined([self.reply(request) for request in Requests(field, self.state).in_parts(origins)])

    def backtest(self, data: Field) -> Evaluation:
        """Scores the months after training if the data has enough of them, and otherwise all of it."""
        stop = len(data.months) - data.horizon
        if stop < 1:
            raise InputError(
                f"A backtest needs {data.horizon + 1} months, but the data has {len(data.months)}."
            )
        first = int(data.months.searchsorted(pd.Period(self.state["trained_until"], "M")))
        if first >= stop:
            warn(f"The model saw the months up to {self.state['trained_until']}, so these scores flatter it.")
            first = 0
        whole = self.state["lookback"] - 1  # the first origin with all the history that the model reads
        if first < whole:
            outcome = "are not scored" if whole < stop else "score worse than they would"
            warn(
                f"The model reads {whole + 1} months, so forecasts made before {data.months[0] + whole} "
                f"{outcome}. Include the earlier months in the data."
            )
            first = whole if whole < stop else first
        return evaluate(self, data, np.arange(first, stop), {})

    def sensitivities(self, data: Field) -> pd.DataFrame:
        return sensitivities(self, data)

    def ports(self) -> dict[str, TensorDoc]:
        return describe(self.keras_model, self.columns, self.locations.static_names, self.state["wells"])

    def _planned(self, field: Field, future: Any) -> Requests:
        checks.of_gaps(field, self.state["lookback"])
        field, plan = read_plan(future, field)
        requests = Requests(field, self.state, plan)
        if plan is not None:
            checks.of_extremes(field, plan, self.state["injection_ranges"])
            checks.of_restarts(field, plan, self.state["lookback"])
        if future is not None and self.columns.injection in self.columns.known:
            self._point_out_weak_links()
        return requests

    def _point_out_weak_links(self) -> None:
        if not self.state["links"]:
            warn("This model has no links, so planned injection reaches no producer.")
        elif not self.keras_model.get_layer("features").relative:
            warn("The paper recipe reads past injection only, so planned injection reaches no producer.")
        elif self.state["gains_from"] in WEAK_EVIDENCE:
            warn(WEAK_EVIDENCE[self.state["gains_from"]])
