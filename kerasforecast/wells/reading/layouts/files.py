"""Open the files of a history or a plan, in whatever layout, as long tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.options import Format, listed
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.sources.sheet import Sheet, as_text
from kerasforecast.io.tables.bad_cells import blank_words
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import Table, read_sheets
from kerasforecast.io.tables.time_columns import find_time_columns
from kerasforecast.wells.data import WellColumns
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts import wide
from kerasforecast.wells.reading.layouts.column_names import names_wells, well_columns
from kerasforecast.wells.reading.layouts.headings import VECTOR
from kerasforecast.wells.reading.layouts.rows import Rows, clear_totals
from kerasforecast.wells.reading.layouts.totals import is_total


def open_files(
    source: Any, format: Format, options: WellOptions, trained: WellColumns | None = None, plan: bool = False
) -> list[Rows]:
    """Files with the same headings make one table, so that their dates and numbers are read alike."""
    day_first = None
    if trained:  # the order of day and month that held in training gives way if the new dates prove the other
        day_first = trained.day_first if format.day_first is None else format.day_first
        format = replace(format, day_first=None)
    well = trained.well if trained else options.well
    date = trained.date if trained else listed(options.date)
    sheets = read_sheets(source, format)
    measures = listed(options.wide)

    groups: dict[Any, list[Sheet]] = {}  # by headings, or by its number for a file that is not long
    for number, sheet in enumerate(sheets):
        alike = (frozenset(map(key, sheet.headings or [])), is_injection_file(sheet.name))
        groups.setdefault(alike if _is_long(sheet, well) else number, []).append(sheet)
    others = [number for number in groups if isinstance(number, int)]
    if measures and not plan and len(measures) != len(others) and (others or not trained):
        raise InputError(
            f"Give --wide once for each file that has a column for each well or month, in the files' order. "
            f"There are {len(others)} such files, and --wide names {quoted(measures)}."
        )

    opened = []
    for group, members in groups.items():
        table = Table(members, format)
        blank_words(table, options.missing)
        # An option that names a column need fit only one of several kinds of file.
        must = not trained and len(groups) == 1
        named = table.find(well) if well and (must or table.has(well)) else None
        measure = measures[0 if plan else others.index(group)] if measures and group in others else None
        if wide.has_dated_columns(table.names):
            named = named or (_well_column(table) if well_columns(table) else table.names[0])
            table, when = wide.by_dates(table, named, measure), [wide.DATE]
        else:
            when = _date_columns(table, date, must)
            if group in others:
                table = _as_long(table, when, measure, listed(options.ignore), day_first)
                named, when = wide.WELL, [wide.DATE]
        opened.append(Rows(table, named or _well_column(table), when, day_first, plan))
    return opened


def _is_long(sheet: Sheet, well: str | None) -> bool:
    """'Well' may also stand in the corner of a wide table, over its dates."""
    return not wide.has_dated_columns(sheet.headings or []) and any(
        names_wells(heading) or (well is not None and key(heading) == key(well))
        for heading, cells in zip(sheet.headings or [], sheet.columns, strict=False)
        if not len(cells) or not matches(as_text(cells[-9:]), r"^\d{4}-\d\d-\d\d( |T|$)").all()
    )


def is_injection_file(name: str) -> bool:
    return "inj" in name.casefold() and "prod" not in name.casefold()


def find_injected_water(opened: list[Rows], named: str | None, plan: bool = False) -> None:
    """'Water' is injected in the rows, or the whole file, of the injectors. In a plan it can be nothing else.

    `named` is the column of injection, if that is known.
    """
    producing = [rows for rows in opened if _produces(rows)]
    producers = {well for rows in producing for well in rows.wells}
    for rows in opened:
        water = rows.fitting("water") or (rows.amounts if is_injection_file(rows.table.name) else [])
        if rows.fitting("injection") or len(water) != 1:
            continue
        if named and rows.named(named) not in (None, water[0]):
            continue
        injected, whose = rows.marked_as_injectors(), "the rows of injectors in"
        whole = len(opened) > 1 and is_injection_file(rows.table.name)
        if plan or producing:
            strangers = 2 * sum(well not in producers for well in rows.wells) >= len(rows.wells)
            whole |= strangers or all(other.fitting("water") for other in producing)
        if whole and rows not in producing:
            injected, whose = np.ones(len(rows.table), bool), "all of"
        if injected.any():
            rows.take_as_injected(water[0], injected)
            rows.table.note(
                f"Took {water[0]!r} as injected water in {whose} {rows.table.name}.", routine=True
            )


def _produces(rows: Rows) -> bool:
    fluids = [rows.columns[name] for part in ("oil", "gas") for name in rows.fitting(part)]
    return any((rows.numbers(column) > 0).any() for column in fluids)


def _date_columns(table: Table, wanted: list[str], must: bool) -> list[str]:
    if wanted and (must or all(map(table.has, wanted))):
        return table.find_all(wanted)
    if found := find_time_columns(table):
        return found
    raise InputError(f"Found no date column among {quoted(table.names, 20)}. Name it with --date.")


def _well_column(table: Table) -> str:
    first, *others = well_columns(table) or [""]
    if not first:
        raise InputError(f"Found no well names in {table.name}. Name their column with --well.")
    for other in others:
        pairs = pd.DataFrame({"ours": table.text(first), "theirs": table.text(other)}).drop_duplicates()
        pairs = pairs[(pairs != "").all(axis=1) & ~pairs["ours"].map(is_total)]
        if pairs["ours"].duplicated().any() or pairs["theirs"].duplicated().any():
            raise InputError(
                f"{first!r} and {other!r} could each name the wells of {table.name}, and they give "
                f"{pairs['ours'].nunique():,} and {pairs['theirs'].nunique():,}. Choose one with --well."
            )
    return first


def _as_long(
    table: Table, date: list[str], measure: str | None, ignore: list[str], day_first: bool | None
) -> Table:
    clear_totals(table, date)
    times = read_times(table, date, usual_day_first=day_first)
    names = wide.measured(table, date, ignore)
    places = wide.by_headings(table, names)
    numbered = all(
        well.isdigit() and len(well) < 3 and not VECTOR.fullmatch(of) for well, of in places.values()
    )
    if measure and numbered and not table.has(measure):
        places = wide.by_name(table, names, measure)  # 'Oil 1' and 'Oil 2' are then wells
    elif not places and not times.dropna().has_duplicates:
        places = wide.of_one_well(table, names)
    if not places:
        raise InputError(
            f"Found no well column among {quoted(table.names, 20)} of {table.name}. Name it with --well. "
            "If each column is a well, say what they hold, such as --wide 'oil', once for each file."
        )
    return wide.melted(table, names, places, times)
