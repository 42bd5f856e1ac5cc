"""Several rows for one well and date: parts to add up, copies to count once, or a conflict."""

import re

import numpy as np
import pandas as pd

from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.wells.reading.layouts.rows import Rows
from kerasforecast.wells.reading.volumes.cells import PLAN, Cells

VERSIONS = re.compile(
    r"(?i)(scenario|case|version|rev(ision)?|amend(ment)?|real(i[sz]ation)?|run|iter(ation)?|ensemble|owner"
    r"|partner)[ _]?(id|no|number|name)?|actuals?|forecast|budget|plan(ned)?|original|amended|revised"
    r"|corrected|preliminary|provisional|final|gross|net|metered|measured|allocated|estimated?|simulated|p[159]0"
)
HABIT = 3  # a well with that many split periods has parts, such as zones; one with fewer, corrections
WELL, PERIOD, STAMP = 0, 1, 2  # keys that no heading can clash with


def settle_repeats(cells: Cells, period: np.ndarray) -> list[str]:
    """Leave only rows that are to be added up, and return the columns that tell them apart.

    `period` numbers each row's day, month or step.
    """
    rows, repeats = cells.rows, cells.options.repeats
    shared = np.flatnonzero(pd.MultiIndex.from_arrays([rows.well, period]).duplicated(keep=False))
    if not len(shared):
        return []
    keys = pd.DataFrame({WELL: rows.well[shared], PERIOD: period[shared]})
    # In a plan, only what told a well's parts apart in training does so.
    for name in filter(rows.named, cells.columns.conventions.parts) if cells.use == PLAN else _parts(rows):
        label = pd.Series(rows.table.text(name)[rows.at[shared]])
        if label.groupby([keys[WELL], keys[PERIOD]]).nunique().max() > 1:
            keys[name] = label
    labels = list(keys.columns[2:])
    if labels and cells.volumes and (sums := _sums_of_parts(cells[cells.volumes[0]][shared], keys)).any():
        rows.skip_totals(np.isin(np.arange(len(rows.at)), shared[sums]))
        return settle_repeats(cells, np.delete(period, shared[sums]))
    if cells.use != PLAN:  # a month may come in two halves, unless two files each date it their own way
        files = pd.Series(rows.table.files[rows.at[shared]]).groupby([keys[WELL], keys[PERIOD]])
        keys[STAMP] = rows.times.asi8[shared] * (files.transform("nunique") == 1)

    if repeats:
        dropped = keys[[WELL, PERIOD]].duplicated(keep="last").to_numpy() & (repeats == "last")
    else:
        dropped = _copies(cells, shared, keys)
    if dropped.any():
        why = "replaced by a later one" if repeats else "the same as an earlier one"
        rows.table.note(
            f"Left out {counted(dropped.sum(), 'row')} as {why}, first on {rows.place(shared[dropped][0])}."
        )
    if (added := keys[[WELL, PERIOD]][~dropped].duplicated()).any():
        rows.table.note(
            f"Combined the rows that share a well and a period{f', over {quoted(labels)}' * bool(labels)}, "
            f"first on {rows.place(shared[added.idxmax()])}.",
            routine=bool(labels or repeats),
        )
    rows.keep(~np.isin(np.arange(len(rows.at)), shared[dropped]))
    return labels


def _sums_of_parts(volumes: np.ndarray, keys: pd.DataFrame) -> np.ndarray:
    """A row for the whole well, which names no zone and equals the zones' sum."""
    whole = (keys.iloc[:, 2:].isin(["", "Commingled", "Combined"])).all(axis=1).to_numpy()
    parts = pd.Series(np.where(whole, np.nan, volumes)).groupby([keys[WELL], keys[PERIOD]])
    return whole & np.isclose(volumes, parts.transform("sum", min_count=2), rtol=1e-3, atol=1) & (volumes > 0)


def _copies(cells: Cells, shared: np.ndarray, keys: pd.DataFrame) -> np.ndarray:
    """Which of the `shared` rows repeat an earlier one. Refuses rows that contradict one another."""
    rows, in_plan = cells.rows, cells.use == PLAN
    group = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
    numbers = pd.DataFrame({name: cells[name][shared] for name in cells.sources})
    copies = numbers.set_index(group).reset_index(names=WELL).duplicated().to_numpy()
    given = numbers.notna() if in_plan else numbers[cells.volumes] > 0
    clash = (given[~copies].groupby(group[~copies]).transform("sum") > 1).any(axis=1)
    clash = clash.reindex(keys.index, fill_value=False).to_numpy()

    # Exports that overlap give copies, or rows in different files. The others may be a well's parts.
    files = pd.Series(rows.table.files[rows.at[shared]][clash]).groupby(group[clash]).nunique()
    versions = any(_holds_versions(rows, name) for name in _tellers(rows))
    if not (in_plan or versions or (files > 1).any() or given[copies].any(axis=None)):
        clash = (
            clash & (keys[PERIOD].where(clash).groupby(keys[WELL]).transform("nunique") < HABIT).to_numpy()
        )
    for first in np.flatnonzero(clash)[:1]:
        one, other = shared[clash & (group == group[first])][:2]
        fix = "Give --repeats sum to add such rows up, or --repeats last to keep the later."
        raise InputError(
            f"Well {rows.names[one]!r} has two rows for {rows.times[one]:%Y-%m-%d} that differ: "
            f"{rows.place(one)} and {rows.place(other)}. {'Keep one.' if in_plan else fix}"
        )
    return copies


def _holds_versions(rows: Rows, name: str) -> bool:
    """Scenarios, owners, 'Actual' and 'Budget', or 'Gross' and 'Net' are no parts of a well."""
    cells = pd.unique(rows.table.text(name))
    return len(cells) > 1 and any(map(VERSIONS.fullmatch, [name, *cells]))


def _parts(rows: Rows) -> list[str]:
    return [name for name in _tellers(rows) if not _holds_versions(rows, name)]


def _tellers(rows: Rows) -> list[str]:
    """The columns of words, and of small codes such as a completion's number."""

    def is_code(name: str) -> bool:
        cells = pd.unique(rows.table.text(name))
        return (len(cells) <= 10 or bool(VERSIONS.fullmatch(name))) and all(
            re.fullmatch(r"\d*", c) for c in cells
        )

    others = [name for name, each in rows.columns.items() if name == each.source and not each.heading.part]
    return [name for name in others if name in rows.labels or is_code(name)]
