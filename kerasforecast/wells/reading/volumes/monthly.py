"""From the periods of one or several tables to an array of wells by months."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.limits import check_limit
from kerasforecast.wells.data import CALENDAR_RATE, WellColumns
from kerasforecast.wells.reading.layouts.rows import Rows
from kerasforecast.wells.reading.volumes.amounts import Amounts
from kerasforecast.wells.reading.volumes.cells import PLAN
from kerasforecast.wells.reading.volumes.periods import MONTH, month_length, month_of, month_start

LEAST_SHARE = 0.25  # of a month's days, from which they can stand for the rest
SLACK = 1e-3  # days


@dataclass(frozen=True)
class Monthly:
    wells: list[str]
    first_rows: list[tuple[Rows, int]]  # where each well is first named
    months: pd.PeriodIndex
    values: np.ndarray  # [wells, months, columns]
    totals: np.ndarray  # of each column as it was reported, with no days filled in
    stamp_day: int
    unfinished: pd.Timestamp | None  # the last day of values that stop short of their month's end

    def place(self, well: int) -> str:
        rows, row = self.first_rows[well]
        return rows.place(row)


def by_month(tables: list[Amounts], names: list[str], columns: WellColumns, notes: Notes) -> Monthly:
    """Volumes and time on stream are summed over a month; other columns are averaged."""
    first_rows: dict[str, tuple[Rows, int]] = {}
    for table in tables:
        for well, row in zip(table.rows.wells, np.unique(table.rows.well, return_index=True)[1], strict=True):
            first_rows.setdefault(well, (table.rows, int(row)))
    wells = pd.Index(list(first_rows))
    check_limit("wells", len(wells))
    _check_strays(tables)
    first = min(month_of(table.periods.start + SLACK).min() for table in tables)
    months = np.arange(first, max(month_of(table.periods.end - SLACK).max() for table in tables) + 1)
    check_limit("months", len(months))
    check_limit("cells", len(wells) * len(months) * len(names))

    values = np.full((len(wells), len(months), len(names)), np.nan)
    filling = np.ones(values.shape, "float32")
    for table in tables:
        own_columns = np.array([names.index(name) for name in table.values])
        places = np.ix_(wells.get_indexer(table.rows.wells), np.arange(len(months)), own_columns)
        own, share = _spread(table, months, columns)
        filling[places] = np.where(np.isnan(own), filling[places], share)
        values[places] = _joined(values[places], own, table, months, columns)
    _check_spellings(wells, values)
    totals = np.nansum(values, axis=(0, 1))
    if len(tables) > 1 and columns.injection in names:
        # A well that was converted has the rest of that month in the other file.
        produced = [names.index(name) for name in columns.produced if name in names]
        filling[
            (values[..., names.index(columns.injection)] > 0) & (values[..., produced] > 0).any(axis=-1)
        ] = 1

    leading = next((table for table in tables if columns.targets[0] in table.values), tables[0])
    unfinished = _unfinished(
        [table for table in tables if table.values.keys() & {*columns.targets}] or tables, columns
    )
    # The month in which a simulation starts may have nothing but that moment.
    flowed = ((values[:, 0] > 0) & (filling[:, 0] >= LEAST_SHARE))[:, np.isin(names, columns.volumes)].any()
    start = int(leading.at_end and leading.cells.use != PLAN and len(months) > 1 and not flowed)
    stop = len(months) if unfinished is None else unfinished.to_period("M").ordinal - first
    _note_filling(filling[:, start:stop], wells, notes)
    values = np.where(filling >= LEAST_SHARE, values / np.maximum(filling, LEAST_SHARE), np.nan)

    times = leading.rows.times
    day = 31 if times.is_month_end.all() else int(np.bincount(times.day).argmax())
    return Monthly(
        list(wells),
        list(first_rows.values()),
        pd.PeriodIndex.from_ordinals(months[start:], freq="M"),
        values[:, start:],
        totals,
        day if leading.periods.cadence == MONTH and leading.stamps.usual > 26 else 1,
        unfinished,
    )


def _spread(table: Amounts, months: np.ndarray, columns: WellColumns) -> tuple[np.ndarray, np.ndarray]:
    """[wells, months, columns]: the values, and the share of the month's days that a sum stands for."""
    start, end = table.periods.start, table.periods.end
    low, high = month_of(start + SLACK), month_of(end - SLACK)
    high = np.maximum(low, high)
    slot = np.arange(len(low)).repeat(high - low + 1)
    month = low[slot] + np.arange(len(slot)) - np.searchsorted(slot, slot)
    overlap = np.minimum(end[slot], month_start(month + 1)) - np.maximum(start[slot], month_start(month))
    shape = (len(table.rows.wells), len(months))
    cell = table.stamps.well[slot] * shape[1] + month - months[0]

    def added(weights: np.ndarray) -> np.ndarray:
        return np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)

    values, shares = np.full((*shape, len(table.values)), np.nan), np.ones((*shape, len(table.values)))
    for index, (name, amounts) in enumerate(table.values.items()):
        seen, filled = ~np.isnan(amounts[slot]), np.nan_to_num(amounts[slot])
        days = added(overlap * seen)
        if name in table.kinds or name == columns.days_on:
            total = added(filled * (overlap / (end - start)[slot]))
            share = added(overlap * (seen | _means_zero(table, name, columns)[slot])) / month_length(months)
            if table.kinds.get(name) == CALENDAR_RATE:  # two rates for one month are averaged
                total /= np.maximum(share, 1)
            if name == columns.days_on:
                total = (
                    np.where(share > 1.5, np.minimum(total, month_length(months)), total) * columns.full_day
                )
            shares[..., index] = np.where(share > 1 - SLACK, 1, share)
        else:
            weight = np.ones(len(slot)) if table.periods.cadence == MONTH else overlap
            total = added(filled * weight) / np.where(days > 0, added(weight * seen), 1)
        values[..., index] = np.where(days > 0, total, np.nan)
    return values, shares


def _means_zero(table: Amounts, name: str, columns: WellColumns) -> np.ndarray:
    """The slots in which a blank is no gap: the well was shut in, or did the other job."""
    values, nothing = table.values, np.zeros(len(table.stamps.row))
    if name == columns.days_on:
        return nothing > 0
    others = [columns.injection] if name in columns.produced else columns.produced
    busy = [values.get(other or "", nothing) > 0 for other in others]
    return np.any([values.get(columns.days_on or "", nothing + 1) == 0, *busy], axis=0)


def _joined(
    old: np.ndarray, new: np.ndarray, table: Amounts, months: np.ndarray, columns: WellColumns
) -> np.ndarray:
    """What earlier tables gave for these wells, with what this one gives."""
    joined = np.where(np.isnan(new), old, new)
    for index, name in enumerate(table.values):
        ours, theirs = new[..., index], old[..., index]
        both = ~np.isnan(ours + theirs)
        if name == columns.days_on:
            joined[both, index] = np.minimum(ours + theirs, month_length(months) * columns.full_day)[both]
        elif name in table.kinds and table.cells.options.repeats != "last":
            clash = (ours > 0) & (theirs > 0) & ~np.isclose(ours, theirs)
            if table.cells.options.repeats is None and clash.any():
                well, month = np.argwhere(clash)[0]
                raise InputError(
                    f"Well {table.rows.wells[well]!r} has {name!r} for {months[month].astype('M8[M]')} in "
                    f"{table.rows.table.name} and in an earlier file, and they differ. Give --repeats sum "
                    "to add them up, or --repeats last to keep the later."
                )
            joined[both, index] = (
                ours + theirs if table.cells.options.repeats else np.maximum(ours, theirs)
            )[both]
    return joined


def _unfinished(tables: list[Amounts], columns: WellColumns) -> pd.Timestamp | None:
    """Sheets are often laid out to the month's end, so a row alone does not show that its day has come."""
    ends = []
    for table in tables:
        telling = np.array(
            [table.values[name] for name in columns.targets if name in table.values]
            or [*table.values.values()]
        )
        zero_counts = table.cells.use == PLAN or len(table.rows.wells) == 1
        told = (~np.isnan(telling) if zero_counts else telling > 0).any(axis=0)
        if told.any():
            stamps, end = table.stamps, table.periods.end[told].max()
            last = stamps.times[told].max()
            in_parts = table.periods.cadence == MONTH and stamps.usual <= 26
            if in_parts and last.day + 3 < stamps.days_of_month[stamps.days_of_month > 0.1].index.max():
                end = stamps.days[told].max() + 1
            ends.append(end)
    end = np.array(max(ends, default=0.0))
    if end - month_start(month_of(end + SLACK)) < SLACK:
        return None
    return pd.Timestamp(float(end) - SLACK, unit="D").normalize()


def _note_filling(filling: np.ndarray, wells: pd.Index, notes: Notes) -> None:
    def which(chosen: np.ndarray) -> str:
        return f"{counted(chosen.sum(), 'month')} of {quoted(list(wells[chosen.any(axis=1)]))}"

    share = filling.min(axis=-1)
    if (short := (share < 1) & (share >= LEAST_SHARE)).any():
        notes.add(f"Some days are not reported in {which(short)}. They count at the rate of the other days.")
    if (few := share < LEAST_SHARE).any():
        notes.add(f"Took {which(few)} as not reported, as under a quarter of the days have a value.")


def _check_spellings(wells: pd.Index, values: np.ndarray) -> None:
    """A well that is respelled halfway would be one that closed and another that opened."""
    bare = [" ".join(re.findall(r"\d+|[^\d\s_-]+", well.casefold())) for well in wells]
    alike = pd.Series(np.arange(len(wells)), bare)
    for _, places in alike[alike.index.duplicated(keep=False)].groupby(level=0):
        if (values[places] > 0).any(axis=-1).sum(axis=0).max() == 1:
            raise InputError(
                f"{quoted(list(wells[places]))} look like one well, as they never flow in the same month. "
                "Spell them alike or, if they are different wells, less alike."
            )


def _check_strays(tables: list[Amounts]) -> None:
    """A mistyped year would move the forecast's origin, or stretch the array over decades."""
    of_rows = [table.rows.times.to_period("M").asi8 for table in tables]
    months, counts = np.unique(np.concatenate(of_rows), return_counts=True)
    for gap in np.flatnonzero(np.diff(months) > 12):
        before, after = int(counts[: gap + 1].sum()), int(counts[gap + 1 :].sum())
        if min(before, after) <= max(2, (before + after) // 100) or min(gap + 1, len(months) - gap - 1) == 1:
            stray = months[gap + 1 if after <= before else gap]
            rows, row = next(
                (t.rows, (m == stray).argmax()) for t, m in zip(tables, of_rows, strict=True) if stray in m
            )
            raise InputError(
                f"The date {rows.times[row]:%Y-%m-%d} of well {rows.names[row]!r} at {rows.place(row)} is "
                f"{months[gap + 1] - months[gap]:,} months from the rest. Correct it or remove the row."
            )
