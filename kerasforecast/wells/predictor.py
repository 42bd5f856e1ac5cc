"""A trained well model: new data in, tables out."""

from typing import Any

import numpy as np

from kerasforecast.core.arrays import finite, joined
from kerasforecast.core.findings import Finding
from kerasforecast.core.protocol import Arrays, Prediction, Runtime, TensorDoc
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs import checks
from kerasforecast.wells.inputs.requests import Requests
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field
from kerasforecast.wells.table import forecast_table


class WellPredictor:
    def __init__(self, schema: WellSchema, runtime: Runtime) -> None:
        self.schema, self.runtime = schema, runtime

    def read(self, source: Any, options: WellOptions) -> Field:
        return reread_field(source, options, self.schema.columns, self.schema.locations, self.schema.horizon)

    def predict(self, data: Field, options: WellOptions, future: Any = None) -> Prediction:
        requests, findings = self._planned(data, future)
        origins = np.array([len(data.months) - 1])
        return Prediction(forecast_table(requests.field, origins, self.run(requests.at(origins))), findings)

    def request(self, data: Field, options: WellOptions, future: Any = None) -> Arrays:
        return self._planned(data, future)[0].at([len(data.months) - 1])

    def run(self, request: Arrays) -> Arrays:
        return finite(self.runtime(request), "Look for absurd values with `inspect`.")

    def predict_origins(self, field: Field, origins: np.ndarray) -> Arrays:
        """The outputs from past origins, with what then happened as the plan."""
        return joined([self.run(request) for request in Requests(field, self.schema).in_parts(origins)])

    def tensor_docs(self) -> dict[str, TensorDoc]:
        return self.schema.tensor_docs()

    def _planned(self, field: Field, future: Any) -> tuple[Requests, list[Finding]]:
        schema = self.schema
        findings = list(checks.report_gaps(field, schema.lookback))
        field, plan = read_plan(future, field)
        if plan is not None:
            findings += checks.extreme_injection(field, plan, schema.injection_ranges)
            findings += checks.late_restarts(field, plan, schema.lookback)
        if future is not None and schema.columns.injection in schema.columns.known:
            findings += checks.weak_links(schema)
        return Requests(field, schema, plan), findings
