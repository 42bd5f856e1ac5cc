"""Which part each column of a table plays."""

import re

import numpy as np

from kerasforecast.core.options import listed
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import declared_missing
from kerasforecast.io.parsing.times import is_time_name
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables import time_columns
from kerasforecast.io.tables.bad_cells import check_declared, declared_for
from kerasforecast.io.tables.table import Table
from kerasforecast.sensors.data import SensorColumns, value_columns
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.bad_readings import absurd_note, declared_ranges
from kerasforecast.sensors.reading.long.quality import of_each_tag

MOST_LABELS = 50  # more than this, in a column that the user did not name, is free text
_STEP_NAME = re.compile(r"(time|step|timestep|timestamp|elapsed|elapsedtime)([(\[].*[)\]]|s|sec|min|h)?")
_ID_NAME = re.compile(r"id|index|idx|row|rowid|no\.?|nr\.?|#|n|record|sample|column1|unnamed:0")


def assign_roles(table: Table, options: SensorOptions) -> SensorColumns:
    check_declared(table, options.missing, options.keep)
    named = table.find_all
    stages = [named(stage_names(table, stage)) for stage in listed(options.stage)]
    staged = [name for stage in stages for name in stage]
    known, static, ignored = named(options.known), named(options.static), named(options.ignore)
    categorical, series = named(options.categorical), named(options.series)
    targets = named(options.target) or [name for name in staged if name not in known + static]
    if len(series) > 1:
        raise InputError(f"--series takes one column, not {quoted(series)}.")
    if twice := [name for name in staged if staged.count(name) > 1]:
        raise InputError(f"{twice[0]!r} is in two stages. A column belongs to one.")
    time = named(options.time) or find_time(table, ignored + targets + known + static + series)
    _check_apart(
        {"a target": targets, "known ahead": known, "static": static, "ignored": ignored, "the time": time}
    )
    _check_apart({"a target": targets, "the series": series, "the time": time})
    _check_apart({"a target": targets, "categorical": categorical})
    _check_apart({"in a stage": staged, "ignored": ignored, "the time": time, "the series": series})

    asked_for = targets + known + static + staged + categorical
    elsewhere = time_columns.beside(table, time)
    if astray := [name for name in asked_for if name in elsewhere]:
        raise InputError(
            f"{astray[0]!r} belongs to another table on the sheet, whose rows do not follow {time[0]!r}. "
            f"Name its own time column with --time; that table has {quoted(elsewhere)}."
        )
    past: list[str] = []
    dropped: dict[str, list[str]] = {}
    judges = of_each_tag(table)
    for name in table.names:
        if name in time + ignored or (name in series and name not in static):
            continue
        kind = "of another table on the sheet" if name in elsewhere else table.kind(name)
        if name in judges and name not in asked_for:
            kind = "the quality of other columns, whose bad values are blanked"
        if name in asked_for:
            _check_usable(table, name, kind, name in targets)
        elif reason := _reason_to_drop(table, name, kind):
            dropped.setdefault(reason, []).append(name)
            continue
        if kind == "text" and name not in categorical:
            categorical.append(name)
        if name not in targets + known + static:
            past.append(name)
    for reason, names in dropped.items():
        table.note(f"Left out {quoted(names)}: {reason}.")
    used = past + known + static
    categorical = [name for name in used if name in categorical]
    if categorical:
        table.note(f"Read {quoted(categorical)} as labels.")
    missing = declared_missing(options.missing)[0]
    numeric = [name for name in targets + used if name not in categorical]
    valid = declared_ranges(table, options, numeric)
    kept = {name: values for name in numeric if (values := declared_for(name, options.keep)[0])}
    roles = (targets, past, known, static, categorical, time, next(iter(series), None), stages)
    return SensorColumns(*roles, missing, valid, kept=kept or None, spans={}, quality=judges or None)


def stage_names(table: Table, stage: object) -> list[object]:
    if isinstance(stage, str) and not table.has(stage):
        return [name.strip() for name in stage.split(",") if name.strip()]
    return listed(stage)


def find_time(table: Table, taken: list[str]) -> list[str]:
    try:
        time = time_columns.find_time_columns(table, taken)
    except InputError as error:
        # Say at once what else will need an option.
        others = (absurd_note(n, table.numbers(n)) for n in table.names if table.kind(n) == "number")
        raise InputError(" ".join([str(error), *filter(None, others)])) from None
    for name in [] if time else table.names:
        if name not in taken and _STEP_NAME.fullmatch(key(name)) and table.kind(name) == "number":
            moves = np.sign(np.diff(table.numbers(name)))
            if len(moves) and abs(np.nansum(moves)) > 0.8 * np.count_nonzero(moves):
                return [name]
    if not time:
        for name in table.names:
            # Passing over dates that cannot be read would take rows to be in order and without gaps.
            if name not in taken and is_time_name(name) and _is_unread_time(table, name):
                return [name]
        table.note("Found no time column, so the rows are taken to be in order and evenly spaced.")
    return time


def _is_unread_time(table: Table, name: str) -> bool:
    return table.kind(name) == "text" and 2 * len(as_text(table.cells(name)).unique()) > len(table)


def _check_apart(roles: dict[str, list[str]]) -> None:
    seen: dict[str, str] = {}
    for role, names in roles.items():
        for name in names:
            if seen.setdefault(name, role) != role:
                raise InputError(f"{name!r} cannot be both {seen[name]} and {role}.")


def _check_usable(table: Table, name: str, kind: str, is_target: bool) -> None:
    if kind == "empty":
        raise InputError(f"{name!r} has no readings in {table.name}.")
    if kind == "time":
        raise InputError(f"{name!r} holds dates or times, so it can serve only as --time.")
    if kind == "text" and is_target:
        example = quoted(table.sample(name).unique().to_pylist(), 3)
        raise InputError(
            f"The target {name!r} holds text, such as {example}, and only numbers can be forecast. "
            "If such a word means 'no reading', give it with --missing."
        )


def _reason_to_drop(table: Table, name: str, kind: str) -> str | None:
    if kind == "number":
        if _ID_NAME.fullmatch(key(name)) and len(table) > 2:
            values = table.numbers(name)
            if not (values % 1).any() and (np.abs(np.diff(values)) == 1).mean() > 0.8:
                return "row numbers"
        return None
    if kind == "text":
        # The later half holds the test period, which must have no say in what the inputs are.
        labels = len(as_text(table.cells(name))[: len(table) // 2 + 1].unique())
        return "free text or ids" if labels > min(MOST_LABELS, max(len(table) // 4, 2)) else None
    return {"empty": "no readings", "time": "other dates or times"}.get(kind, kind)


def check_present(table: Table, columns: SensorColumns) -> None:
    """New data must have every column that a model was trained on."""
    wanted = [*columns.time, *listed(columns.series), *value_columns(columns)]
    if len(lacking := [name for name in wanted if not table.has(name)]) > 1:
        raise InputError(
            f"The model needs the columns {quoted(lacking, 20)}, which are not in {table.name}. "
            f"Its columns are {quoted(table.names, 20)}."
        )
    for name in lacking:
        table.find(name)
