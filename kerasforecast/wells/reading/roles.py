"""Which part each column of the production tables plays."""

import re

import numpy as np

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import listed
from kerasforecast.core.wording import did_you_mean, key, quoted, some
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import by_column, declared_missing
from kerasforecast.io.tables.bad_cells import check_declared
from kerasforecast.wells.data import CUMULATIVE, WellColumns, conversion
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts.column_names import ELAPSED, plain
from kerasforecast.wells.reading.layouts.headings import FLUIDS, Heading, read_heading
from kerasforecast.wells.reading.layouts.rows import Column, Rows

PARTS = (*FLUIDS, "days_on")
VOLUME_WORDS = re.compile(r"(?<![a-z])(vol|volume|injection|injected|gi)(?![a-z])", re.IGNORECASE)
LEVEL_WORDS = re.compile("pressure|rate|temp|ratio", re.IGNORECASE)


def assign_roles(opened: list[Rows], options: WellOptions, notes: Notes) -> WellColumns:
    wide = [rows.table.rearranged for rows in opened if rows.table.rearranged]
    ignored = [
        _find(opened, name)
        for name in listed(options.ignore)
        if _owner(opened, name) or (options.wells is None and not any(table.has(name) for table in wide))
    ]
    parts = _parts(opened, options, ignored)

    def find(names: object) -> list[str]:
        """A part's own word serves too, so that 'injection' finds 'WWIR'."""
        found = [
            not _owner(opened, name) and parts.get(name) or _find(opened, name) for name in listed(names)
        ]
        return list(dict.fromkeys(found))

    oil, water, gas, injection, days_on = (parts[part] for part in PARTS)
    targets, known = find(options.target) or [oil or _no_oil(opened)], find(options.known)
    find(options.cumulative)
    for name, value in by_column(options.missing):
        check_declared((_owner(opened, name or "") or opened[0]).table, {name: value} if name else (), ())
    for name, value in by_column(options.keep):
        check_declared((_owner(opened, name or "") or opened[0]).table, (), {name: value} if name else value)
    volumes = [name for name in (*targets, oil, water, gas, injection, *find(options.volume)) if name]
    named = list(dict.fromkeys([*volumes, *([days_on] if days_on else []), *known]))
    for name in named:
        rows = _owner(opened, name)
        if rows is None or name in ignored:
            raise InputError(f"{name!r} cannot be an input: it is the well, the date or ignored.")
        if rows.holds[source := rows.columns[name].source] != "number":
            rows.table.numbers(source, strict=True)
            raise InputError(f"{name!r} holds no numbers.")
    for name in targets:
        if name in [*known, injection, days_on]:
            raise InputError(f"{name!r} cannot be a target: it is planned, not produced.")
    for name in [name for name in known if name in (oil, water, gas)]:
        raise InputError(f"{name!r} is produced, so it cannot be known ahead. Leave it out of --known.")

    roles = {name: part for part, name in parts.items() if name}
    further: dict[str, str] = {}
    for rows in opened:
        taken = [*ignored, *_matches(rows, named, roles).values()]
        for name in _further_inputs(rows, [name for name in rows.columns if name not in taken], notes):
            further.setdefault(key(name), name)
    inputs = named + list(further.values())
    volumes += [name for name in inputs if VOLUME_WORDS.search(name) and not LEVEL_WORDS.search(name)]
    leading = _owner(opened, targets[0]) or opened[0]
    return WellColumns(
        well=leading.well_column,
        date=leading.date_columns,
        inputs=inputs,
        targets=targets,
        known=known,
        volumes=[name for name in inputs if name in volumes and name != days_on],
        oil=oil,
        water=water,
        gas=gas,
        injection=injection,
        days_on=days_on,
        full_day=1.0,
        missing=declared_missing(options.missing)[0],  # words count as not reported anyway
        day_first=leading.table.day_first,
    )


def find_sources(opened: list[Rows], names: list[str], columns: WellColumns) -> list[dict[str, Column]]:
    """Each table's columns for the model's `names`: under the same heading, or one that means the same."""
    roles = {name: part for part in PARTS if (name := getattr(columns, part))}
    units, found = dict(columns.conventions.units), []
    for rows in opened:
        matches = _matches(rows, names, roles, columns.inputs)
        if not matches:
            rows.table.find(names[0])
        for name, own in matches.items():
            unit = rows.columns[own].heading.unit if name in columns.volumes else None
            if unit and not np.isclose(conversion(unit, units.setdefault(name, unit)), 1):
                raise InputError(
                    f"{own!r} of {rows.table.name} is in {unit}, but {name!r} was in {units[name]}. "
                    "Use one unit."
                )
            if key(own) != key(name):
                rows.table.note(
                    f"Read {own!r} of {rows.table.name} as {name!r}.", routine=own == roles.get(name)
                )
        found.append({name: rows.columns[own] for name, own in matches.items()})
    return found


def _matches(
    rows: Rows, names: list[str], roles: dict[str, str], inputs: list[str] | None = None
) -> dict[str, str]:
    taken, matches = {rows.named(name) for name in inputs or names}, {}
    for name in names:
        part = roles.get(name) or read_heading(name).part
        own = rows.named(name)
        fitting = (
            [own] if own else [other for other in rows.fitting(part) if other not in taken] if part else []
        )
        if len(fitting) > 1 and part != "days_on":
            raise InputError(
                f"{quoted(fitting)} of {rows.table.name} could each be {name!r}. Call one of them so."
            )
        if fitting:
            matches[name] = fitting[0]
            taken.add(fitting[0])
    return matches


def _parts(opened: list[Rows], options: WellOptions, ignored: list[str]) -> dict[str, str | None]:
    given = {part: _find(opened, name) for part in PARTS if (name := getattr(options, part))}
    for rows in opened:  # --injection may name the 'Water' of the injectors' own file
        if "injection" in rows.columns and rows.columns["injection"].source == given.get("injection"):
            given["injection"] = "injection"
    wanted = {key(name) for name in [*listed(options.target), *listed(options.known)]}

    def found(part: str) -> str | None:
        for rows in opened:
            chosen = [
                name
                for name, each in rows.columns.items()
                if each.heading.part == part and key(name) in wanted
            ]
            chosen = [name for name in chosen if name not in given.values()]
            names = chosen[:1] or rows.fitting(part, [*ignored, *given.values()])
            if len(names) > 1 and part != "days_on":  # days and hours on stream say the same
                raise InputError(
                    f"{quoted(names)} could each be the {part} of {rows.table.name}. "
                    f"Choose one with --{part}, such as --{part} {names[0]!r}."
                )
            if names:
                return names[0]
        return None

    return {part: given.get(part) or found(part) for part in PARTS}


def _owner(opened: list[Rows], name: str) -> Rows | None:
    return next((rows for rows in opened if rows.named(str(name))), None)


def _find(opened: list[Rows], name: str) -> str:
    if rows := _owner(opened, name):
        return rows.table.find(name) if rows.table.has(name) else rows.named(name) or name
    if len(opened) == 1 or opened[0].table.has(name):
        return opened[0].table.find(name)
    names = list(dict.fromkeys(name for rows in opened for name in rows.columns))
    raise InputError(
        f"There is no column {name!r} in {some([rows.table.name for rows in opened])}."
        f"{did_you_mean(name, names)} Their columns are {quoted(names, 20)}."
    )


def _no_oil(opened: list[Rows]) -> str:
    names = list(dict.fromkeys(name for rows in opened for name in rows.table.names))
    raise InputError(
        f"Found no oil column among {quoted(names, 20)}. Name the volume to forecast with --target."
    )


def _further_inputs(rows: Rows, names: list[str], notes: Notes) -> list[str]:
    """The numeric columns that change over a well's life. The others are mostly codes for the well."""
    is_simulated = any(column.heading.simulator for column in rows.columns.values())
    left: dict[str, list[str]] = {}
    inputs = []
    for name in names:
        column = rows.columns[name]
        if rows.holds[column.source] != "number":
            why = "they hold no numbers"
        elif column.heading.kind == CUMULATIVE or (is_simulated and plain(name) in ELAPSED):
            why = "they are running totals"
        elif column.heading == Heading(weak=True) and plain(name) == "wi":
            why = "it looks like a working interest, not injection (--injection overrules that)"
        elif not _changes(rows, column):
            why = "they never change within a well, and fixed properties belong in --wells"
        else:
            inputs.append(name)
            continue
        left.setdefault(why, []).append(name)
    for why, each in left.items():
        notes.add(f"Left out, as {why}: {quoted(each, 10)}.")
    return inputs


def _changes(rows: Rows, column: Column) -> bool:
    numbers = rows.numbers(column)[rows.at]
    low = np.full(len(rows.wells), np.nan)
    np.fmin.at(low, rows.well, numbers)
    return bool((numbers > low[rows.well]).any())
