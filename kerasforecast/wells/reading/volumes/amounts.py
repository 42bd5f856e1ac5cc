"""From one table's numbers to the volume of each well in each of its periods."""

import re

import numpy as np

from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.wells.data import CALENDAR_RATE, CUMULATIVE, STREAM_RATE, VOLUME
from kerasforecast.wells.reading.layouts.headings import RATE, is_uptime_share
from kerasforecast.wells.reading.volumes.cells import PLAN, TRAINING, Cells
from kerasforecast.wells.reading.volumes.kinds import (
    Kinds,
    check_not_running,
    dated_at_end,
    rate_basis,
    unsaid_kind,
)
from kerasforecast.wells.reading.volumes.periods import DAY, MONTH, STEP, Stamps, find_periods, month_of
from kerasforecast.wells.reading.volumes.repeats import settle_repeats


class Amounts:
    """`values` has, for each of the cells' columns, an array over the slots of `stamps`.

    Volumes are those of the slot's period, whatever the table held, and time on stream is in days.
    `said` is what the columns hold as far as is known before the dates are seen; `kinds` is settled.
    """

    def __init__(self, cells: Cells, said: Kinds, leads: bool = True) -> None:
        self.cells, self.rows, self.columns = cells, cells.rows, cells.columns
        stamps = Stamps(cells.rows)
        at_end = dated_at_end(cells, said, stamps, leads)
        rates = any(kind not in (None, VOLUME) for kind in said.values())
        cadence = stamps.cadence(cells.simulator or bool(at_end and rates), rates)
        self.kinds = {name: kind or unsaid_kind(cells, name, stamps, cadence) for name, kind in said.items()}
        for name, kind in self.kinds.items():
            if kind == VOLUME and cells.use == TRAINING and not cells.options.volumes:
                check_not_running(cells, name, stamps, self.kinds.values())
        closing = cells.simulator or CUMULATIVE in self.kinds.values() or stamps.on_month_ends
        self.at_end = cadence == STEP and closing if at_end is None else at_end

        days = stamps.days[stamps.slot]
        self.parts = settle_repeats(cells, {MONTH: month_of(days), DAY: np.floor(days), STEP: days}[cadence])
        self.stamps = stamps if len(self.rows.at) == len(days) else Stamps(self.rows)
        self.periods = find_periods(self.stamps, cadence, self.at_end, cells.simulator)
        self._length = self.periods.length[self.stamps.slot]  # of each row's period
        self.full_day = self._full_day()
        self._settle_rates()
        self.values = {name: self._by_slot(name) for name in cells.sources}
        self._say_how_read()

    def _full_day(self) -> float:
        """What a whole day counts in this table's time on stream. Blanks what no period has room for."""
        cells, name, full_day = self.cells, self.columns.days_on, self.columns.full_day
        if name not in cells.sources:
            return full_day
        column, on_stream, cadence = cells.sources[name], cells[name], self.periods.cadence
        room = np.where(cadence == MONTH, 31, np.ceil(self._length))
        running = on_stream > 0
        if cells.use == TRAINING or key(column.source) != key(name):
            if running.any() and on_stream[running].max() <= 1 and cadence != DAY:
                raise InputError(
                    f"{column.source!r} is never above 1. Give it in days or hours, not as a share."
                )
            in_hours = running.any() and np.median((on_stream / room)[running]) > 1.5
            full_day = 24.0 if in_hours or column.heading.unit == "hour" else 1.0
        elif full_day > 1 and running.any() and (on_stream <= room)[running].all():
            raise InputError(
                f"{name!r} is read in hours, as in training, but is never above {np.nanmax(on_stream):g}. "
                "If these are days, multiply them by 24."
            )
        cells.blank(name, on_stream > 1.1 * full_day * room, f"is more time than a {cadence} has")
        return full_day

    def _days_on(self) -> np.ndarray:
        """For each row. Where they went unrecorded, as they often do for injectors, the whole period."""
        if (days := self._days_given()) is None:
            return self._length
        recorded = np.bincount(self.rows.well, days > 0) > 0
        return np.where(recorded[self.rows.well] & ~np.isnan(days), days, self._length)

    def _days_given(self) -> np.ndarray | None:
        """From the time on stream or else its share, as a fraction or in percent."""
        if self.columns.days_on in self.cells.sources:
            return self.cells[self.columns.days_on] / self.full_day
        for name, column in self.rows.columns.items():
            if is_uptime_share(name) and self.rows.holds[column.source] == "number":
                share = self.rows.numbers(column)[self.rows.at]
                whole = 1 if np.mean(share > 1) < 0.05 else 100 * bool(re.search("(?i)%|percent|pct", name))
                if whole:
                    return np.where((share >= 0) & (share <= whole), share / whole, np.nan) * self._length
        return None

    def _settle_rates(self) -> None:
        if unsure := [name for name, kind in self.kinds.items() if kind == RATE]:
            uptime = self._days_on()[self.stamps.row] / self.periods.length
            basis = rate_basis(self.cells, unsure[0], self.stamps, uptime, self.periods.cadence)
            self.kinds |= dict.fromkeys(unsure, basis)
        for name in self.columns.produced:
            if self.kinds.get(name) == STREAM_RATE and self._days_given() is None:
                raise InputError(
                    f"{name!r} is a rate per day on stream, but {self.rows.table.name} lacks those days. "
                    "Name their column with --days-on."
                )

    def _by_slot(self, name: str) -> np.ndarray:
        stamps, values, kind = self.stamps, self.cells[name], self.kinds.get(name)
        if name == self.columns.days_on:  # a well's zones are on stream together
            longest = np.full(len(stamps.row), np.nan)
            np.fmax.at(longest, stamps.slot, values)
            return longest / self.full_day
        if kind is None:
            return stamps.summed(values) / np.bincount(stamps.slot, ~np.isnan(values)).clip(1)
        if kind == VOLUME:
            return stamps.summed(values)
        if kind == CUMULATIVE:
            return self._increments(name)
        days = self._days_on() if kind == STREAM_RATE else self._length
        volumes = stamps.summed(values * days * self.cells.sources[name].heading.to_daily)
        if (running := self.cells.running_twin(name)) is None:
            return volumes
        exact = self._growth(stamps.summed(running))
        return np.where(exact >= 0, exact, volumes)

    def _growth(self, running: np.ndarray) -> np.ndarray:
        """NaN after missing rows, as the growth is then that of several periods."""
        stamps = self.stamps
        after_gap = stamps.differences(self.periods.end) > 1.01 * self.periods.length
        growth = np.where(after_gap, np.nan, stamps.differences(running))
        # A well's first total is its first period's, unless it holds years from before the file.
        most = np.zeros(len(self.rows.wells))
        np.fmax.at(most, stamps.well, growth)
        return np.where(np.isnan(stamps.since) & (running <= 1.5 * most[stamps.well]), running, growth)

    def _increments(self, name: str) -> np.ndarray:
        running = self.stamps.summed(self.cells[name])
        growth = self._growth(running)
        falls = growth < -1e-6 * running
        self.cells.blank(name, falls[self.stamps.slot], "is below the running total before it")
        return np.where(falls | np.r_[False, falls[:-1]], np.nan, growth.clip(0))

    def _say_how_read(self) -> None:
        table, cadence = self.rows.table, self.periods.cadence
        for kind in (CALENDAR_RATE, STREAM_RATE, CUMULATIVE):
            if names := [name for name in self.kinds if self.kinds[name] == kind]:
                table.note(f"Read {quoted(names)} as a {kind}, and worked out monthly volumes.", routine=True)
        if cadence == DAY:
            table.note("Summed daily rows to months.", routine=True)
        elif self.cells.use != PLAN and (cadence == STEP or self.cells.simulator or self.at_end):
            side, other = ("end", "start") if self.at_end else ("start", "end")
            table.note(
                f"Took each date as the {side} of its {cadence}. --dated {other} changes that.", routine=True
            )
