"""Tables that are not long: a column for each well or for each month, or a file for each well."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.sources.header_detection import cell_kind
from kerasforecast.io.sources.sheet import Cells, Sheet
from kerasforecast.io.tables.table import Table
from kerasforecast.io.tables.time_columns import calendar_part
from kerasforecast.wells.reading.layouts.column_names import ELAPSED, plain
from kerasforecast.wells.reading.layouts.headings import FLUIDS, VECTOR, is_plain, read_heading

WELL, DATE = "well", "date"
_SEPARATORS = r"\s:_.,|()\[\]-"
_WELL_VECTOR = re.compile(r"(?i)(W[A-Z][A-Z0-9]{2,6})(?:[:( _]\s*(.+?)\)?)?")
_INJECTOR = re.compile(r"(?i)(?<![a-z])(inj(ector|ection)?|wi|wiw|swd)(?![a-z])")
_PRODUCER, _SHORT_INJECTOR = (re.compile(rf"(?i){role}[ _-]?\d") for role in ("p(rod)?", "i"))
_NO_WELL = re.compile(r"(?i)(?<![a-z])(price|pressure|(water ?)?cut|gor|wor)(?![a-z])")

Places = dict[str, tuple[str, str]]  # for each of a table's columns, its well and its measure


def measured(table: Table, date: list[str], ignore: list[str]) -> list[str]:
    """The columns that could be some well's."""
    others = [*date, *(table.find(name) for name in ignore if table.has(name))]
    return [
        name
        for name in table.names
        if name not in others and not calendar_part(name) and table.kind(name) in ("number", "empty")
    ]


def by_headings(table: Table, names: list[str]) -> Places:
    """From headings such as 'WOPR:P1', 'P1 oil' and 'Oil (P1)'. Empty if they are not of that kind."""
    return _vectors(table, names) or _pairs(_in_full(table, names))


def by_name(table: Table, names: list[str], measure: str) -> Places:
    def is_well(name: str) -> bool:
        is_count = any((table.numbers(name) == np.arange(len(table)) + first).all() for first in (0, 1))
        return not (is_count or plain(name) in ELAPSED or _NO_WELL.search(name))

    wells = list(filter(is_well, names))
    injectors = [name for name in wells if _INJECTOR.search(name)]
    if any(map(_PRODUCER.match, wells)):
        injectors += filter(_SHORT_INJECTOR.match, wells)
    if 0 < len(injectors) < len(wells) and read_heading(measure).part in ("oil", "gas", "water"):
        raise InputError(
            f"{quoted(injectors)} in {table.name} look like injectors, and would be read as producing "
            f"{measure!r}. Put each column's fluid in its heading, as in 'P1 oil' and 'I1 injection', or "
            "--ignore them."
        )
    return {name: (_without_unit(_as_typed(table, name))[0], measure) for name in wells}


def of_one_well(table: Table, names: list[str]) -> Places:
    """A file of one well is named for it. Empty if the headings are no measures."""
    fluids = [name for name in names if read_heading(name).part in FLUIDS]
    if not fluids or any(f"{name}.1" in names for name in fluids):
        return {}
    return {name: (Path(table.name).stem, name) for name in names}


def melted(table: Table, names: list[str], places: Places, times: pd.DatetimeIndex) -> Table:
    """The long table with a row for each well and date."""
    wells = {well: index for index, well in enumerate(dict.fromkeys(well for well, _ in places.values()))}
    values: dict[str, np.ndarray] = {}
    said: dict[str, str] = {}
    for (well, measure), count in Counter(places.values()).items():
        if count > 1:
            raise InputError(
                f"{table.name} has {count} columns of {measure!r} for {well!r}. --ignore all but one."
            )
    for name, (well, measure) in places.items():
        if measure not in values:
            values[measure] = np.full((len(wells), len(table)), np.nan)
        values[measure][wells[well]] = table.numbers(name)
        under = [cell for cell in table.under[name] if _is_unit(cell)]
        units = [_without_unit(_as_typed(table, name))[1], *under]
        unit = " ".join(filter(None, units))
        if unit and read_heading(f"oil ({said.setdefault(measure, unit)})") != read_heading(f"oil ({unit})"):
            raise InputError(
                f"{table.name} has {measure!r} in {said[measure]!r} and in {unit!r}. Use one unit."
            )
    for name in names if any(map(VECTOR.fullmatch, values)) else []:
        if plain(name) in ELAPSED and name not in places:
            values[name] = np.tile(table.numbers(name), (len(wells), 1))

    rows = np.tile(np.arange(len(table)), len(wells))
    columns: list[Cells] = [pa.array(list(wells)).take(np.arange(len(wells)).repeat(len(table))), times[rows]]

    def locate(record: int) -> str:
        line = table.place(int(rows[record])).removesuffix(f" of {table.name}")
        return f"{line}, for {list(wells)[record // len(table)]!r},"

    columns += [each.ravel() for each in values.values()]
    sheet = Sheet(table.name, [WELL, DATE, *values], columns, np.arange(len(rows)), locate, notes=table.notes)
    sheet.preamble = table.preamble
    sheet.under = [["", "", *(said.get(measure, "") for measure in values)]]
    long = Table([sheet], table.format)
    long.day_first, long.rearranged = table.day_first, table
    left = [name for name in names if name not in places and name not in values]
    if left:
        long.note(f"Left out, as they are no well's: {quoted(left)}.", routine=True)
    return long


def has_dated_columns(headings: list[str]) -> bool:
    dated = sum(cell_kind(heading) == "time" for heading in headings)
    return dated >= 3 and 2 * dated > len(headings) - 10


def by_dates(table: Table, well: str, measure: str | None) -> Table:
    """The long table of one with a column for each month. Without a `measure`, a column names the fluids."""
    dates = [name for name in table.names if cell_kind(name) == "time"]
    labels = [
        name for name in table.names if name == well or (name not in dates and table.kind(name) == "text")
    ]
    fluids = (read_heading(cell).part for name in labels if name != well for cell in {*table.text(name)})
    if not measure and not any(fluids):
        raise InputError(
            f"{table.name} has a column for each date. Say what they hold, such as --wide 'oil'."
        )
    rows, dated = np.divmod(np.arange(len(table) * len(dates)), len(dates))
    columns: list[Cells] = [table.cells(name).take(rows) for name in labels]
    columns += [pa.array(dates).take(dated), np.column_stack([table.numbers(name) for name in dates]).ravel()]

    def locate(record: int) -> str:
        line = table.place(int(rows[record])).removesuffix(f" of {table.name}")
        return f"{line}, under {dates[dated[record]]!r},"

    headings = [*labels, DATE, measure or "value"]
    sheet = Sheet(table.name, headings, columns, np.arange(len(rows)), locate, notes=table.notes)
    sheet.preamble = table.preamble
    return Table([sheet], table.format)


def _without_unit(name: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]", name)
    return (found[1], found[2]) if found and is_plain(found[2]) else (name, "")


def _is_unit(cell: str) -> bool:
    return is_plain(cell) and read_heading(cell).part is None


def _as_typed(table: Table, name: str) -> str:
    """Without the number that a table gives to a heading's copies, and to a blank one."""
    typed = re.sub(r"\.\d+$|^column \d+$", "", name)
    return typed if typed in ("", *table.names) else name


def _in_full(table: Table, names: list[str]) -> dict[str, str]:
    """Headings of two rows, joined. A cell that was merged holds for the blanks to its right."""
    own = [_as_typed(table, name) for name in names]
    if len(set(own)) == len(own):
        return {name: name for name in names}
    above = [table.above[name] for name in names]
    under = [" ".join(cell for cell in table.under[name] if not _is_unit(cell)) for name in names]
    rows = pd.DataFrame({0: above, 1: [_without_unit(each)[0] for each in own], 2: under}, names)
    rows = rows.where(rows != "").ffill().fillna("")
    return {name: " ".join(filter(None, rows.loc[name])) for name in names}


def _vectors(table: Table, names: list[str]) -> Places:
    """A simulator puts the well after the keyword, or in a row under it."""
    places = {}
    for name in names:
        if found := _WELL_VECTOR.fullmatch(_without_unit(_as_typed(table, name))[0]):
            under = [cell for cell in table.under[name][-1:] if not is_plain(cell)]
            for well in [found[2]] if found[2] else under:
                places[name] = (well, found[1].upper())
    return places if any(VECTOR.fullmatch(measure) for _, measure in places.values()) else {}


def _pairs(headings: dict[str, str]) -> Places:
    cuts = {name: _cuts(_without_unit(heading)[0]) for name, heading in headings.items()}
    places = {}
    for name, each in cuts.items():
        fitting = [cut for cut in each if read_heading(cut[1]).part]
        if fitting := [cut for cut in fitting if is_plain(cut[1]) and not is_plain(cut[0])]:
            places[name] = max(fitting, key=lambda cut: len(cut[1]))
    # By themselves, 'Inj 1' and 'WI-2' are wells.
    measures = Counter(measure for _, measure in places.values() if plain(measure) not in ("inj", "wi"))
    if max(measures.values(), default=0) < 2:
        return {}
    wells = {well for well, _ in places.values()}
    others = {name: cut for name, each in cuts.items() for cut in each if cut[0] in wells}
    return {name: places.get(name) or others[name] for name in headings if name in others}


def _cuts(heading: str) -> list[tuple[str, str]]:
    """Each way to read a heading as a well and a measure."""
    cuts = []
    for gap in re.finditer(f"[{_SEPARATORS}]+", heading):
        left, right = heading[: gap.start()], heading[gap.end() :]
        right = right.rstrip(")]") if re.search(r"[(\[]", gap[0]) else right
        if left and right:
            cuts += [(left, right), (right, left)]
    return cuts
