"""A long table's rows, each with a well and a date, and what its columns hold."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.wording import counted, key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.times import STRAY_SHARE
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import Table
from kerasforecast.limits import check_limit
from kerasforecast.wells.data import CUMULATIVE, STREAM_RATE
from kerasforecast.wells.reading.layouts.headings import FLUIDS, Heading, read_heading
from kerasforecast.wells.reading.layouts.totals import TOTAL, is_total

INJECTOR = re.compile(r"(?i)(w|water)?[ _-]?inj(ect(or|ion|ing))?( well)?|wiw?|swd|(salt ?)?water disposal")


@dataclass(frozen=True)
class Column:
    source: str  # its heading in the table
    heading: Heading
    rows: np.ndarray | None = None  # a mask over the table, if the other rows hold something else


class Rows:
    """`at` are the table's rows that are kept; `names`, `well` and `times` have an entry for each."""

    def __init__(self, table: Table, well: str, date: list[str], day_first: bool | None, plan: bool) -> None:
        self.table, self.well_column, self.date_columns = table, well, date
        self.columns = {
            name: Column(name, read_heading(with_unit(table, name)))
            for name in table.names
            if name not in [well, *date]
        }
        self.holds = {name: table.kind(name) for name in self.columns}  # as parsing words is slow
        self.labels = [name for name in self.columns if self.holds[name] == "text"]
        names, marked = table.text(well), rows_with(table, [*date, *self.labels], TOTAL.search)
        clear_totals(table, date)
        times = read_times(table, date, usual_day_first=day_first, series=pd.factorize(names)[0])
        self._check_clock(times)
        self.at, self.names, self.times = np.arange(len(table)), names, times.tz_localize(None).as_unit("us")
        self.keep(np.ones(len(table), bool))
        self._drop_named_totals(marked)
        self._drop_undated(0 if plan else STRAY_SHARE)
        check_limit("wells", len(self.wells))
        self._settle_weak_headings()
        self._spread_fluids()
        for label in self.labels:
            if re.fullmatch("units?(ofmeasure)?|uom", key(label)):
                self._take_units(label)

    def keep(self, chosen: np.ndarray) -> None:
        self.at, self.names, self.times = self.at[chosen], self.names[chosen], self.times[chosen]
        self.well, wells = pd.factorize(self.names)
        self.wells = list(wells)

    def skip_totals(self, totals: np.ndarray) -> None:
        if totals.any():
            names = [
                name
                for name in pd.unique(self.names[totals & ~np.isin(self.names, self.names[~totals])])
                if name
            ]
            self.table.note(
                f"Skipped the totals{f' called {quoted(names)}' * bool(names)}, first on "
                f"{self.place(int(totals.argmax()))}: they add up other rows.",
                routine=True,
            )
            self.keep(~totals)

    def place(self, row: int) -> str:
        return self.table.place(int(self.at[row]))

    def numbers(self, column: Column) -> np.ndarray:
        """For each of the table's rows, with NaN in those that are left out."""
        wanted = np.zeros(len(self.table), bool)
        wanted[self.at] = True if column.rows is None else column.rows[self.at]
        return np.where(wanted, self.table.numbers(column.source), np.nan)

    def named(self, name: str) -> str | None:
        if name in self.columns:
            return name
        return next((own for own in self.columns if key(own) == key(name)), None)

    def fitting(self, part: str, but: Collection[str] = ()) -> list[str]:
        """The numeric columns that could play `part`. Those that say the same less directly give way."""
        ranks = {
            name: (
                each.kind == CUMULATIVE,
                each.is_rate,
                each.kind == STREAM_RATE,
                each.weak and part == "days_on",
            )
            for name, column in self.columns.items()
            if (each := column.heading).part == part
            and name not in but
            and self.holds[column.source] == "number"
        }
        return [name for name in ranks if ranks[name] == min(ranks.values())]

    @property
    def amounts(self) -> list[str]:
        """The columns that hold some fluid, without saying which."""
        return [name for name in self.columns if re.match("(?i)vol|value|amount|quantity|qty|rate", name)]

    def marked_as_injectors(self) -> np.ndarray:
        """The table's rows that a column such as 'Well type' gives to injectors."""
        types = [name for name in self.labels if "type" in key(name)]  # elsewhere, I may be for inactive
        return rows_with(self.table, self.labels, INJECTOR.fullmatch) | rows_with(
            self.table, types, "I".__eq__
        )

    def take_as_injected(self, water: str, injected: np.ndarray) -> None:
        """The `injected` rows of the column of `water` become a column of injection."""
        column = self.columns[water]
        self.columns["injection"] = Column(column.source, replace(column.heading, part="injection"), injected)
        self.columns[water] = replace(column, rows=~injected)
        if injected.all():
            del self.columns[water]

    def _drop_named_totals(self, marked: np.ndarray) -> None:
        totals = np.array([is_total(name) for name in self.wells])[self.well]
        totals &= ~totals.all()  # a file of the field's total alone is one series
        totals |= (self.names == "") & self.times.isna()  # a spreadsheet's sum under the table
        if marked.any():
            # An operator may be called Total, so such a row must lack a well or a date, or repeat both.
            keys = pd.MultiIndex.from_arrays([self.well, self.times.asi8])
            totals |= marked & ((self.names == "") | self.times.isna() | keys.isin(keys[~marked]))
        self.skip_totals(totals & ~totals.all())

    def _drop_undated(self, most: float) -> None:
        """`most` is the share of the rows that may be lost."""
        if (undated := self.times.isna()).any():
            row = int(undated.argmax())
            fault = f"Well {self.names[row]!r} has no date at {self.place(row)}."
            if undated.mean() > most:
                raise InputError(f"{fault} Fill it in, or remove the row if it is a total.")
            self.table.note(f"{fault} Left out {counted(undated.sum(), 'such row')}.")
            self.keep(~undated)

    def _check_clock(self, times: pd.DatetimeIndex) -> None:
        """Midnight east of Greenwich is the day before in UTC, which may lie in the month before."""
        if times.tz is not None and not self.table.format.timezone:
            late = (times.hour > 12) & (times.minute % 15 == 0)
            if late.mean() > 0.5:
                raise InputError(
                    f"{self.table.describe(self.date_columns[0], int(late.argmax()))} could be the next "
                    "day's midnight on the field's clock. Name that clock, such as --timezone Europe/Oslo."
                )

    def _settle_weak_headings(self) -> None:
        for name, column in self.columns.items():
            if column.heading.weak and self.holds[name] == "number":
                values = self.numbers(column)[self.at]
                filled = values > 0
                if column.heading.part == "injection":  # or a working interest, which seldom changes
                    levels = len(pd.MultiIndex.from_arrays([self.well[filled], values[filled]]).unique())
                    fits = (values > 100).any() or levels > 3 * len(np.unique(self.well[filled]))
                    fits |= not filled.any()
                else:  # or the time since the start, or the day of the month
                    fits = np.mean(values > (745 if column.heading.unit == "hour" else 31)) < 0.05
                    fits &= (values[filled] > 1).any() and not np.array_equal(values, self.times.day)
                    fits &= not any(other.heading.simulator for other in self.columns.values())
                if not fits:
                    self.columns[name] = Column(name, Heading(weak=True))

    def _spread_fluids(self) -> None:
        """Where one column names each row's fluid and another holds its amount, each fluid is a column."""
        if any(column.heading.part in FLUIDS for column in self.columns.values()):
            return
        amounts = self.amounts
        for label in self.labels if len(amounts) == 1 else []:
            cells = self.table.text(label)
            fluids = [cell for cell in pd.unique(cells) if cell]
            if len(fluids) <= 50 and any(read_heading(cell).part in FLUIDS for cell in fluids):
                said = with_unit(self.table, amounts[0])
                for fluid in fluids:
                    self.columns[fluid] = Column(
                        amounts[0], read_heading(f"{fluid} ({said})"), cells == fluid
                    )
                del self.columns[amounts[0]]
                self.table.note(f"Read {amounts[0]!r} as a column for each {label!r}.", routine=True)
                return

    def _take_units(self, label: str) -> None:
        """A column of units speaks for the fluids whose headings name none."""
        cells = self.table.text(label)[self.at]
        for name, column in self.columns.items():
            if column.heading.part in FLUIDS and not column.heading.unit:
                filled = self.numbers(column)[self.at] > 0
                said = {read_heading(f"{name} ({unit})"): unit for unit in pd.unique(cells[filled])}
                said = {heading: unit for heading, unit in said.items() if heading.unit}
                if len({(str(heading.unit).casefold(), heading.is_rate) for heading in said}) > 1:
                    raise InputError(
                        f"{self.table.name} has {name!r} in {quoted([*said.values()])}. Use one unit."
                    )
                for heading in said:
                    kind = heading.kind or column.heading.kind
                    self.columns[name] = replace(column, heading=replace(heading, kind=kind))


def with_unit(table: Table, name: str) -> str:
    """A heading together with what the rows of units say under it."""
    return " ".join([name, *(f"({cell})" for cell in table.under.get(name, []) if cell)])


def rows_with(table: Table, names: list[str], fits: Callable[[str], Any]) -> np.ndarray:
    """Whether any of these columns has a word that `fits`, for each row."""
    marked = np.zeros(len(table), bool)
    for name in names:
        if words := _words(table, name, fits):
            marked |= pc.is_in(table.cells(name), pa.array(words)).to_numpy(zero_copy_only=False)
    return marked


def clear_totals(table: Table, date: list[str]) -> None:
    """A word such as 'Total' among the dates is no date."""
    for name in date:
        table.blank_out(name, _words(table, name, TOTAL.search))


def _words(table: Table, name: str, fits: Callable[[str], Any]) -> list[str]:
    cells = table.cells(name)
    return list(filter(fits, cells.unique().to_pylist())) if isinstance(cells, pa.Array) else []
