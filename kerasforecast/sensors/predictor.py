"""A trained sensor model: forecasting from new readings."""

from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.arrays import finite
from kerasforecast.core.findings import Finding, statuses
from kerasforecast.core.protocol import Arrays, Prediction, Runtime, TensorDoc
from kerasforecast.errors import InputError
from kerasforecast.forecasting.table import STATUS
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs import checks
from kerasforecast.sensors.inputs.origins import history_length, last_observed
from kerasforecast.sensors.inputs.schema import InputSchema
from kerasforecast.sensors.inputs.tensors import tensor_docs
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.future import read_future
from kerasforecast.sensors.reading.read import read
from kerasforecast.sensors.table import forecast_table, with_quantiles

ADVICE = "Declare bad readings with --missing or --valid."


class SensorPredictor:
    def __init__(self, schema: InputSchema, runtime: Runtime) -> None:
        self.schema, self.runtime = schema, runtime

    def read(self, source: Any, options: SensorOptions) -> Readings:
        return read(source, options, like=(self.schema.columns, self.schema.clock))

    def predict(self, data: Readings, options: SensorOptions, future: Any = None) -> Prediction:
        origins, times, request, findings = self._prepare(data, options, future)
        outputs = with_quantiles(self.schema, data, self.run(request))
        if STATUS in outputs:
            findings += checks.of_reply(self.schema, data, outputs)
        else:  # a model of 0.2.0 does not check its inputs
            findings += checks.all_blank(self.schema, data, request)
            outputs[STATUS] = np.array(statuses(findings, data.series_names))[:, None]
        return Prediction(forecast_table(data, origins, times, outputs), findings)

    def request(self, data: Readings, options: SensorOptions, future: Any = None) -> Arrays:
        return self._prepare(data, options, future)[2]

    def run(self, request: Arrays) -> Arrays:
        return finite(self.runtime(request), ADVICE)

    def tensor_docs(self) -> dict[str, TensorDoc]:
        return tensor_docs(self.schema)

    def _prepare(
        self, data: Readings, options: SensorOptions, future: Any
    ) -> tuple[np.ndarray, pd.Index, Arrays, list[Finding]]:
        """Each series' origin, its forecast's times, the model's inputs and what is doubtful in them."""
        schema, windows, origins = self.schema, Windows(data, self.schema), self._origins(data)
        request = windows.past(origins, schema.history)
        findings: list[Finding] = []
        times = data.clock.after(data.times[origins], schema.horizon)
        if schema.columns.known and schema.horizon:
            known = self._known(data, options, origins, times, future)
            for name in ("known", "known_categories"):
                if name in schema.inputs:
                    request[name] = windows.table(known, name).reshape(len(origins), schema.horizon, -1)
            findings += checks.new_labels(schema, known)
        elif future is not None:
            why = "was trained without --known columns" if schema.horizon else "estimates the present"
            raise InputError(f"This model {why}, so a future table would change nothing.")
        if schema.calendar:
            ahead = schema.wall_seconds(times).reshape(len(origins), schema.horizon)
            past = windows.seconds(origins, np.arange(1 - schema.history, 1))["times"]
            request["times"] = np.hstack([past, ahead]) if schema.memory else ahead[:, -len(schema.steps) :]
        if len(schema.steps) == 1:
            times = times[schema.horizon - 1 :: schema.horizon] if schema.horizon else data.times[origins]
        findings += checks.of_request(schema, data, origins, request)
        return origins, times, request, findings

    def _origins(self, data: Readings) -> np.ndarray:
        origins, needed = last_observed(data), 1 if self.schema.memory else self.schema.lookback
        lengths = np.where(origins < 0, 0, history_length(data, origins))
        for index in np.flatnonzero(lengths < needed):
            name = f"Series {data.series_names[index]!r}" if data.columns.series else "The series"
            if origins[index] < 0:
                raise InputError(f"{name} has no reading to forecast from.")
            since = (
                " since its last long gap"
                if np.sum(data.series[: origins[index] + 1] == index) > lengths[index]
                else ""
            )
            raise InputError(
                f"{name} is too short: it has {lengths[index]} rows{since}, and needs {needed}, which is how "
                "far this model looks back. Give more history, or train with a shorter --lookback."
            )
        return origins

    def _known(
        self, data: Readings, options: SensorOptions, origins: np.ndarray, times: pd.Index, future: Any
    ) -> pd.DataFrame:
        """From the future table or, without one, from the rows that follow each series' last reading."""
        known, horizon = self.schema.columns.known, self.schema.horizon
        series = data.series[origins].repeat(horizon)
        if future is not None:
            return read_future(future, options, data, times, series)
        rows = (origins[:, None] + np.arange(1, horizon + 1)).ravel()
        inside = np.minimum(rows, len(data.frame) - 1)
        table = data.frame[known].iloc[inside]
        given = (rows == inside) & (data.stretch[inside] == data.stretch[origins].repeat(horizon))
        for index in np.flatnonzero(~(given & table.notna().all(axis=1).to_numpy())):
            of = f" of series {data.series_names[series[index]]!r}" if data.columns.series else ""
            raise InputError(
                f"This model needs {', '.join(known)} for the {horizon} steps after the last reading, and "
                f"has none for {times[index]}{of}. Give them with --future, or as further rows in which the "
                "other columns are blank."
            )
        return table
