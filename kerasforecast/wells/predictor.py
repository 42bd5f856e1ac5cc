"""A trained well model: new data in, tables out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kerasforecast.core.arrays import finite, joined
from kerasforecast.core.findings import Finding
from kerasforecast.core.protocol import Arrays, Prediction, Runtime, TensorDoc
from kerasforecast.errors import InputError
from kerasforecast.forecasting.quantiles import MEAN, QUANTILES
from kerasforecast.wells import long_range
from kerasforecast.wells.algorithms.futures import (
    CUMULATIVE,
    FIELD,
    PERCENTILES,
    WATER_CUT,
    WELLS,
    cumulative,
    from_band,
    future_of,
    picture,
    stopped_below,
)
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs import checks
from kerasforecast.wells.inputs.requests import Requests
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field
from kerasforecast.wells.table import cut_places, forecast_table, reserves_table

LIFE_MONTHS = 600  # within which reserves are counted, unless told otherwise
MOST_CELLS = 20_000_000  # wells times months times targets


@dataclass(frozen=True)
class Outlook:
    """The future from a field's last month."""

    field: Field  # with any wells that only the plan names
    futures: Arrays
    findings: list[Finding]


class WellPredictor:
    def __init__(self, schema: WellSchema, runtime: Runtime) -> None:
        self.schema, self.runtime = schema, runtime

    def read(self, source: Any, options: WellOptions) -> Field:
        return reread_field(source, options, self.schema.columns, self.schema.locations, self.schema.horizon)

    def predict(self, data: Field, options: WellOptions, future: Any = None) -> Prediction:
        months = options.months or self.schema.months
        outlook = self.outlook(*self._planned(data, future, months), months, options.economic_limit)
        origins = np.array([len(data.months) - 1])
        table = forecast_table(outlook.field, origins, outlook.futures, options, outlook.findings)
        return Prediction(table, outlook.findings)

    def reserves(self, data: Field, options: WellOptions, future: Any = None) -> Prediction:
        months = options.months or self.schema.months or LIFE_MONTHS
        outlook = self.outlook(*self._planned(data, future, months), months, options.economic_limit)
        table = reserves_table(
            outlook.field, outlook.futures, self.remaining(outlook), options, outlook.findings
        )
        return Prediction(table, outlook.findings)

    def request(self, data: Field, options: WellOptions, future: Any = None) -> Arrays:
        return self._planned(data, future, None)[0].at([len(data.months) - 1])

    def run(self, request: Arrays) -> Arrays:
        return finite(self.runtime(request), "Look for absurd values with `inspect`.")

    def predict_origins(self, field: Field, origins: np.ndarray) -> Arrays:
        """The outputs from past origins, with what then happened as the plan."""
        return joined([self.run(request) for request in Requests(field, self.schema).in_parts(origins)])

    def tensor_docs(self) -> dict[str, TensorDoc]:
        return self.schema.tensor_docs()

    def futures(self, reply: Arrays) -> Arrays:
        """The whole distributions behind a reply. A model from an earlier release gives only bands."""
        if PERCENTILES in reply:
            return self._picture(future_of(reply[PERCENTILES], reply[MEAN]))
        prefixes = [prefix for prefix in (WELLS, FIELD, CUMULATIVE, WATER_CUT) if prefix + MEAN in reply]
        return {
            prefix: from_band(*(reply[prefix + name] for name in QUANTILES.outputs)) for prefix in prefixes
        }

    def outlook(
        self, requests: Requests, findings: list[Finding], months: int | None, limit: float | None = None
    ) -> Outlook:
        """`limit` is the economic limit."""
        field, horizon = requests.field, self.schema.horizon
        if (cells := len(field.wells) * (months or horizon) * len(field.columns.targets)) > MOST_CELLS:
            raise InputError(
                f"That is {cells:,} forecasts; the limit is {MOST_CELLS:,}. Give fewer --months."
            )
        futures = self.futures(self.run(requests.at([len(field.months) - 1])))
        if months is None and not limit:
            return Outlook(field, futures, findings)
        months = months or horizon
        days, wells = long_range.days_ahead(field, max(months, horizon)), futures[WELLS]
        wells = future_of(wells[..., 1:], wells[..., 0])
        if months > horizon:
            near, unplanned = self._under_plan(requests, wells[0] / days[:horizon, None, None], days)
            far = long_range.extend(field, near, unplanned, months)[None]
            far *= days[:, None, None]
            far[:, :, :horizon], wells = wells, far
        wells = wells[:, :, :months]
        if limit:
            for first in range(0, wells.shape[1], long_range.WELLS_AT_ONCE):
                part = wells[:, first : first + long_range.WELLS_AT_ONCE]
                part[:] = stopped_below(part, limit * days[:months])
        return Outlook(field, self._picture(wells), findings)

    def remaining(self, outlook: Outlook) -> np.ndarray:
        """[wells, targets, future]: each well's volume over the whole outlook."""
        wells = outlook.futures[WELLS][0]
        shares = long_range.dependence_by_month(self.schema.dependence, self.schema.horizon, wells.shape[1])[
            1
        ]
        return np.array([cumulative(well, shares)[-1] for well in wells])

    def _picture(self, wells: np.ndarray) -> Arrays:
        schema = self.schema
        together, shares = long_range.dependence_by_month(schema.dependence, schema.horizon, wells.shape[2])
        return picture(wells, together, shares, schema.dependence.phases, cut_places(schema.columns))

    def _under_plan(
        self, requests: Requests, near: np.ndarray, days: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """What `long_range.extend` takes: the network is asked about each later stretch of the plan."""
        plan, columns, horizon = requests.plan, self.schema.columns, self.schema.horizon
        if plan is None or np.isnan(plan).all():
            return near, near[:, -1, :, 0]
        grows = np.isin(columns.known, [*columns.volumes, str(columns.days_on)])
        lengths = np.where(grows, days[: plan.shape[1], None], 1).astype("float32")

        def last_step(daily: np.ndarray) -> np.ndarray:
            request = requests.at([len(requests.field.months) - 1], daily * lengths[:horizon])
            wells = self.futures(self.run(request))[WELLS][0, :, -1:]
            return future_of(wells[..., 1:], wells[..., 0]) / days[horizon - 1]

        daily, steps = plan / lengths, [near]
        for stop in range(horizon + 1, plan.shape[1] + 1):
            now, before = daily[:, stop - horizon : stop], daily[:, stop - horizon - 1 : stop - 1]
            steps.append(
                steps[-1][:, -1:] if np.allclose(now, before, 1e-4, equal_nan=True) else last_step(now)
            )
        usual = np.full_like(daily[:, :horizon], np.nan)
        if columns.days_on in columns.known:
            place = columns.known.index(columns.days_on)
            usual[~np.isnan(plan[..., place]).all(axis=1) & requests.field.producers, :, place] = (
                columns.full_day
            )
        return np.concatenate(steps, axis=1), last_step(usual)[:, 0, :, 0]

    def _planned(self, field: Field, future: Any, months: int | None) -> tuple[Requests, list[Finding]]:
        schema = self.schema
        findings = list(checks.report_gaps(field, schema.lookback))
        field, plan = read_plan(future, field, months)
        findings += checks.stopped_wells(field, plan, schema.lookback)
        if plan is not None:
            findings += checks.extreme_injection(field, plan, schema.injection_ranges)
            findings += checks.late_restarts(field, plan, schema.lookback)
        if future is not None and schema.columns.injection in schema.columns.known:
            findings += checks.weak_links(schema)
        return Requests(field, schema, plan), findings
