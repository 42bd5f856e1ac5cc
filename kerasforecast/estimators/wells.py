from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from kerasforecast.core.findings import warn_of
from kerasforecast.core.options import check_number
from kerasforecast.errors import warn
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.docstrings import documented
from kerasforecast.runs.atomic import write_text
from kerasforecast.wells.inputs.checks import WEAK_EVIDENCE
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.predictor import LIFE_MONTHS
from kerasforecast.wells.reading.bounds import read_bounds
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

        data = self._as_read(data)
        return dataset(*examples_by_part(data, self._config()), part, batch_size, self.seed)

    def sensitivities(self, data: Any, **options: Any) -> pd.DataFrame:
        """For each link, the extra oil that the model expects from one more unit of injection.

        Args:
            data: The field's history, as for `predict`.
            **options: As for `predict`.

        Example:
            >>> model.sensitivities("production.csv").head()  # doctest: +SKIP
        """
        links = self.links(data, **options)
        links = links[links["target"] == self._trained().predictor.schema.columns.targets[0]]
        return links[["injector", "producer", "distance", "sensitivity"]].reset_index(drop=True)

    def links(self, data: Any, **options: Any) -> pd.DataFrame:
        """For each link and target, the `sensitivity` to injection, its band and its `status`.

        Args:
            data: The field's history, as for `predict`.
            **options: As for `predict`.

        Example:
            >>> model.links("production.csv").query("target == 'water'").head()  # doctest: +SKIP
        """
        from kerasforecast.wells.scoring.sensitivity import link_table

        trained = self._trained()
        if not trained.predictor.schema.links:
            warn(
                "This model has no links. Train one on a field with injection, with --wells or --connections."
            )
        elif doubt := WEAK_EVIDENCE.get(trained.predictor.schema.gains_from):
            warn(doubt)
        return link_table(trained, self._read_new(data, options)[0])

    def reserves(self, data: Any, future: Any = None, **options: Any) -> pd.DataFrame:
        """What each well and the field have produced, and what remains. p10 is a reserves report's P90.

        Args:
            data: The field's whole history, as for `predict`.
            future: As for `predict`.
            **options: As for `predict`. `months` is 600 unless given, and `economic_limit` is a daily rate.

        Example:
            >>> model.reserves("production.csv", months=360, economic_limit=2)  # doctest: +SKIP
        """
        reserves = self._trained().predictor.reserves(*self._read_new(data, options), future)
        warn_of(reserves.findings)
        return reserves.table

    def plan(
        self,
        data: Any,
        months: int = 24,
        water: float | None = None,
        bounds: Any = None,
        water_cost: float | None = None,
        report: str | Path | None = None,
        **options: Any,
    ) -> pd.DataFrame:
        """The steady injection rates that give the most oil, as volumes for `predict`'s `future`.

        The table's `attrs` hold the expected `gain` of oil with its percentiles, each injector's `changes`,
        and a `verdict` in words. Where the history does not show a better plan, this is today's.

        Args:
            data: The field's whole history, as for `predict`.
            months: How many months to plan.
            water: The daily budget. None is the last month's rate.
            bounds: A table of daily rates: well, min and max. What it leaves out is the injector's past
                range.
            water_cost: The cost of a unit of water, in units of oil. With one, the budget need not be spent.
            report: A page to write, with the changes on a map.
            **options: As for `predict`.

        Example:
            >>> model.plan("production.csv", months=24).attrs["verdict"]  # doctest: +SKIP
        """
        from kerasforecast.wells.planning.plan import best_plan

        check_number("months", months, low=1, high=LIFE_MONTHS)
        for name, value in {"water": water, "water_cost": water_cost}.items():
            if value is not None:
                check_number(name, value, whole=False, low=0)
        field = self._read_new(data, options)[0]
        plan = best_plan(field, months, water, read_bounds(bounds, field), water_cost or 0.0)
        if report is not None:
            from kerasforecast.report.html import render
            from kerasforecast.wells.scoring.maps import plan_sections

            page = render("Injection plan", plan.verdict, partial(plan_sections, field, plan.changes), {}, [])
            write_text(report, page)
        plan.table.attrs = {
            "gain": plan.gain,
            "changes": plan.changes.to_dict("list"),
            "verdict": plan.verdict,
        }
        return plan.table

    def _recall_tables(self, schema: WellSchema) -> list[str]:
        locations = schema.locations
        if locations.positions or locations.static:
            axes = ["longitude", "latitude"] if locations.geographic else ["x", "y"]
            parts = [(locations.positions, axes), (locations.static, locations.static_names)]
            tables = [pd.DataFrame.from_dict(rows, "index", float, names) for rows, names in parts if rows]
            self.wells = pd.concat(tables, axis=1).rename_axis("well").reset_index()
        if locations.connections is not None:
            self.connections = pd.DataFrame(
                locations.connections, columns=["injector", "producer", "distance"]
            )
            self.connections = self.connections.dropna(axis=1, how="all")
        self.wells_sheet = None
        return []
