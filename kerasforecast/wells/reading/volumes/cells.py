"""The numbers that a model reads from one table, without totals, placeholders and impossible values."""

from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import by_column, placeholders
from kerasforecast.io.tables.bad_cells import blank_impossible, blank_placeholders, declared_for
from kerasforecast.wells.data import WellColumns
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts.rows import Column, Rows
from kerasforecast.wells.reading.layouts.totals import sums_of_others

LARGEST = 1e15  # beyond any field's volumes in any unit, and safe to add up in float32
TRAINING, LATER, PLAN = "training", "later", "plan"  # what a table is read for


class Cells:
    """`sources` are the table's columns under the model's names. `cells[name]` has a value for each row."""

    def __init__(
        self, rows: Rows, sources: dict[str, Column], columns: WellColumns, options: WellOptions, use: str
    ) -> None:
        self.rows, self.sources, self.columns, self.options, self.use = rows, sources, columns, options, use
        self.volumes = [name for name in sources if name in columns.volumes]
        self.simulator = any(sources[name].heading.simulator for name in self.volumes)
        self.totals = self._skip_sums()
        added_up = [each.source for name, each in sources.items() if name in [*self.volumes, columns.days_on]]
        for source in added_up:
            if place := rows.table.merged_at(source):
                raise InputError(
                    f"{source!r} has cells merged over several rows, first on {place}. The number could be "
                    "each row's or their sum. Unmerge the cells, and give each row its own."
                )
        self._values = {each.source: rows.numbers(replace(each, rows=None)) for each in sources.values()}
        found = self._blank_placeholders(added_up)
        self.placeholders = {name: found.get(each.source, []) for name, each in sources.items()}
        for name, each in sources.items():
            self.blank(name, np.abs(self[name]) > LARGEST, "is impossibly large")
            self.blank(name, (self[name] < 0) & (each.source in added_up), "is negative")

    def __getitem__(self, name: str) -> np.ndarray:
        column, at = self.sources[name], self.rows.at
        values = self._values[column.source][at]
        return values if column.rows is None else np.where(column.rows[at], values, np.nan)

    def span(self, name: str) -> list[float]:
        values = self[name]
        return [] if np.isnan(values).all() else [float(np.nanmin(values)), float(np.nanmax(values))]

    def blank(self, name: str, wrong: np.ndarray, why: str) -> None:
        """Take the `wrong` rows as not reported. A plan is refused, as there a blank would carry on."""
        table, source = self.rows.table, self.sources[name].source
        in_table = np.zeros(len(table), bool)
        in_table[self.rows.at] = wrong
        if self.use == PLAN and wrong.any():
            cell, well = table.describe(source, int(in_table.argmax())), self.rows.names[wrong.argmax()]
            raise InputError(f"{cell} {why} for well {well!r}. Correct it.")
        blank_impossible(table, source, self._values[source], in_table, why)

    def running_twin(self, name: str) -> np.ndarray | None:
        """A simulator's rate is that of a moment. Its running total, as WOPT is WOPR's, is exact."""
        column, rows = self.sources[name], self.rows
        twin = rows.named(f"{column.source[:3]}T{column.source[4:]}")
        if not column.heading.simulator or twin is None or rows.table.kind(twin) != "number":
            return None
        return rows.numbers(rows.columns[twin])[rows.at]

    def _skip_sums(self) -> list[str]:
        """The totals that only their numbers give away. Returns their names."""
        rows = self.rows
        is_sum = np.array([well in self.columns.conventions.totals for well in rows.wells])
        leading = [name for name in self.volumes if name in (self.volumes[0], self.columns.injection)]
        if leading and len(rows.wells) > 2:
            months, month = np.unique(rows.times.to_period("M").asi8, return_inverse=True)
            for name in leading:
                values = np.nan_to_num(rows.numbers(self.sources[name])[rows.at]).clip(0, LARGEST)
                grid = np.bincount(rows.well * len(months) + month, values, len(rows.wells) * len(months))
                is_sum |= sums_of_others(grid.reshape(-1, len(months)), rows.wells, self.use == TRAINING)
        names = [well for well, found in zip(rows.wells, is_sum, strict=True) if found]
        rows.skip_totals(is_sum[rows.well])
        for row in np.flatnonzero(rows.names == "")[:1]:
            raise InputError(
                f"There is no well name at {rows.place(row)}. Fill it in, or remove the row if it is a total."
            )
        return names

    def _blank_placeholders(self, added_up: list[str]) -> dict[str, list[float]]:
        rows, trained, keep = self.rows, self.columns.conventions, self.options.keep
        missing: list[Any] = [*self.columns.missing]
        missing += [
            code if name is None else f"{name}={code}" for name, code in by_column(self.options.missing)
        ]
        for name, each in self.sources.items():
            codes = {*trained.placeholders.get(name, [])} - {*declared_for(each.source, keep)[0]}
            missing += [f"{each.source}={code}" for code in sorted(codes)]
        if self.use == PLAN:  # round and repeated numbers are what plans are made of
            for source, values in self._values.items():
                values[np.isin(values, placeholders(declared_for(source, missing)[0]))] = np.nan
            return {}
        wells = np.zeros(len(rows.table), int)
        wells[rows.at] = rows.well
        return blank_placeholders(
            rows.table,
            self._values,
            missing,
            keep,
            groups=wells,
            spans=trained.spans,
            never_negative=added_up,
        )
