"""From the rows of a long table, monthly or daily, to an array of wells by months."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import placeholders
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import Table
from kerasforecast.limits import check_limit
from kerasforecast.wells.data import WellColumns

LARGEST = 1e15  # beyond any field's volumes in any unit, and safe to add up in float32


@dataclass(frozen=True)
class Monthly:
    wells: list[str]
    first_rows: np.ndarray  # where the table first names each well
    months: pd.PeriodIndex
    values: np.ndarray  # [wells, months, columns]
    stamp_day: int
    unfinished: pd.Timestamp | None  # the last day of daily values that stop short of their month's end


class Rows:
    """A table's rows, each with a well and a date."""

    def __init__(
        self, table: Table, well: str, date: list[str], notes: Notes, day_first: bool | None = None
    ) -> None:
        self.table, self.notes = table, notes
        self.names = table.text(well)
        self.well, wells = pd.factorize(self.names)
        self.wells = list(wells)
        self.times = read_times(table, date, usual_day_first=day_first, series=self.well).tz_localize(None)
        for row in np.flatnonzero((self.names == "") | self.times.isna())[:1]:
            lack = f"Well {self.names[row]!r} has no date" if self.names[row] else "There is no well name"
            raise InputError(f"{lack} at {table.place(row)}. Fill it in, or remove the row if it is a total.")
        check_limit("wells", len(self.wells))
        self.month = self.times.to_period("M").asi8
        self.daily = self._are_daily()
        self._check_repeats()

    def about(self, row: int) -> str:
        return f"well {self.names[row]!r} at {self.table.place(row)}"

    def by_month(self, names: list[str], columns: WellColumns) -> Monthly:
        """Volumes and time on stream are summed over a month's days; other columns are averaged."""
        first = self.month.min()
        shape = (len(self.wells), self.month.max() - first + 1)
        check_limit("months", shape[1])
        check_limit("cells", shape[0] * shape[1] * len(names))
        cell = self.well * shape[1] + self.month - first
        values = np.full((shape[0] * shape[1], len(names)), np.nan)
        # Sheets are often laid out to the month's end, so a row alone does not show that its day has come.
        telling = [name for name in names if name in columns.targets] or names
        told = np.zeros(len(cell), bool)
        for index, name in enumerate(names):
            numbers = self._numbers(name, columns)
            seen = ~np.isnan(numbers)
            told |= seen & (name in telling)
            count = np.bincount(cell[seen], minlength=len(values))
            total = np.bincount(cell[seen], numbers[seen], minlength=len(values))
            summed = name in columns.volumes or name == columns.days_on
            np.divide(total, 1 if summed else count, out=values[:, index], where=count > 0)
        months = pd.PeriodIndex.from_ordinals(first + np.arange(shape[1]), freq="M")
        last = self.times[told].max() if told.any() else self.times.max()
        if self.daily:
            count = np.bincount(cell, minlength=len(values)).reshape(shape)
            short = ((count > 0) & (count < months.days_in_month.to_numpy()))[:, :-1].sum()
            self.notes.add("Summed daily rows to months.", routine=True)
            if short:
                self.notes.add(f"In {counted(short, 'well-month')}, some days have no row and add nothing.")
            if last.is_month_end:
                self._note_late_wells(told, last)
        day = 31 if self.times.is_month_end.all() else int(np.bincount(self.times.day).argmax())
        return Monthly(
            self.wells,
            np.unique(self.well, return_index=True)[1],
            months,
            values.reshape(*shape, len(names)),
            1 if self.daily else day,
            last if self.daily and not last.is_month_end else None,
        )

    def check_strays(self) -> None:
        """A mistyped year would move the forecast's origin, or stretch the array over decades."""
        months, counts = np.unique(self.month, return_counts=True)
        for gap in np.flatnonzero(np.diff(months) > 12):
            before, after = counts[: gap + 1].sum(), counts[gap + 1 :].sum()
            if (
                min(before, after) <= max(2, len(self.month) // 100)
                or min(gap + 1, len(months) - gap - 1) == 1
            ):
                row = int(np.argmax(self.month == months[gap + 1 if after <= before else gap]))
                raise InputError(
                    f"The date {self.times[row]:%Y-%m-%d} of {self.about(row)} is "
                    f"{months[gap + 1] - months[gap]:,} months from the rest. Correct it or remove the row."
                )

    def _note_late_wells(self, told: np.ndarray, last: pd.Timestamp) -> None:
        begun = set(self.names[told & (self.month == last.to_period("M").ordinal)])
        if late := sorted(begun - set(self.names[told & (self.times >= last.normalize())])):
            self.notes.add(
                f"The values for {quoted(late)} stop before the end of {last:%Y-%m}, and the days left add "
                "nothing. If they are only late, remove those wells' rows for that month."
            )

    def _are_daily(self) -> bool:
        order = np.lexsort((self.times.asi8, self.well))
        gaps = np.diff(self.times.to_numpy()[order]) / np.timedelta64(1, "D")
        gaps = gaps[(np.diff(self.well[order]) == 0) & (gaps > 0)]
        usual = np.median(gaps) if len(gaps) else 30
        if 0.9 < usual < 1.1 or usual > 26:
            return bool(usual < 1.1)
        raise InputError(
            f"A well's rows are usually {usual:.3g} days apart. Give a row a day, or a row a month."
        )

    def _check_repeats(self) -> None:
        period = self.times.to_period("D" if self.daily else "M")
        keys = pd.MultiIndex.from_arrays([self.well, period.asi8])
        for row in np.flatnonzero(keys.duplicated())[:1]:
            first = int(np.argmax((self.well == self.well[row]) & (period == period[row])))
            raise InputError(
                f"Well {self.names[row]!r} has two rows for {period[row]}: {self.table.place(first)} and "
                f"{self.table.place(row)}. Keep one, or add them up."
            )

    def _numbers(self, name: str, columns: WellColumns) -> np.ndarray:
        if name in [*columns.volumes, columns.days_on] and (place := self.table.merged_at(name)):
            raise InputError(
                f"{name!r} has cells merged over several rows, first on {place}. The number could be each "
                "row's or their sum. Unmerge the cells, and give each row its own."
            )
        numbers = self.table.numbers(name)
        numbers = np.where(np.isin(numbers, placeholders(columns.missing)), np.nan, numbers)
        for row in np.flatnonzero(np.abs(numbers) > LARGEST)[:1]:
            raise InputError(
                f"{name!r} is {numbers[row]:g} for {self.about(row)}. Correct it, or use --missing."
            )
        negative = np.flatnonzero((numbers < 0) & (name in [*columns.volumes, columns.days_on]))
        if len(negative):
            fault = f"{name!r} is negative ({numbers[negative[0]]:g}) for {self.about(negative[0])}"
            # Daily allocation leaves small negatives that a month outweighs. A negative month is a mistake.
            if not self.daily and name in [*columns.targets, *columns.known, columns.oil, columns.injection]:
                raise InputError(
                    f"{fault}. Correct it, or if it means 'not reported', declare it with --missing."
                )
            self.notes.add(f"{fault}. Took {len(negative):,} such values as not reported.")
            numbers[negative] = np.nan
        if name == columns.days_on:
            most = columns.full_day * (1 if self.daily else 31)
            for row in np.flatnonzero(numbers > 1.1 * most)[:1]:
                raise InputError(
                    f"{name!r} is {numbers[row]:g} for {self.about(row)}, but a whole "
                    f"{'day' if self.daily else 'month'} is at most {most:g}. Correct it."
                )
            if columns.full_day > 1 and 0 < np.nanmax(numbers, initial=0) <= most / columns.full_day:
                raise InputError(
                    f"{name!r} is read in hours, as in training, but is never above "
                    f"{most / columns.full_day:g}. If these are days, multiply them by 24."
                )
        return numbers
