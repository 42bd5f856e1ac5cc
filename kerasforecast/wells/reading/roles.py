"""Which part each column of a production table plays."""

import re

import numpy as np

from kerasforecast.core.options import listed
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import declared_missing
from kerasforecast.wells.data import WellColumns
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.column_names import required, usual
from kerasforecast.wells.reading.monthly import Rows

VOLUME_WORDS = re.compile(r"(?<![a-z])(vol|volume|injection|injected|gi)(?![a-z])", re.IGNORECASE)
LEVEL_WORDS = re.compile("pressure|rate|temp|ratio", re.IGNORECASE)


def assign_roles(rows: Rows, well: str, date: list[str], options: WellOptions) -> WellColumns:
    table, find = rows.table, rows.table.find_all
    ignored = find([name for name in listed(options.ignore) if table.has(name) or options.wells is None])

    def part(name: str) -> str | None:
        if given := getattr(options, name):
            return table.find(given)
        found = usual(table, name)
        return found if found and found not in ignored and table.kind(found) == "number" else None

    oil, water, gas, injection, days_on = map(part, ("oil", "water", "gas", "injection", "days_on"))
    targets = find(options.target) or [
        oil or required(table, "oil", "Name the volume to forecast with --target.")
    ]
    known = find(options.known)
    volumes = [name for name in (*targets, oil, water, gas, injection, *find(options.volume)) if name]
    named = list(dict.fromkeys([*volumes, *([days_on] if days_on else []), *known]))
    for name in named:
        if name in [well, *date, *ignored]:
            raise InputError(f"{name!r} cannot be an input: it is the well, the date or ignored.")
        if table.kind(name) != "number":
            table.numbers(name, strict=True)
            raise InputError(f"{name!r} holds no numbers.")
    for name in targets:
        if name in [*known, injection, days_on]:
            raise InputError(f"{name!r} cannot be a target: it is planned, not produced.")
    for name in [name for name in known if name in (oil, water, gas)]:
        raise InputError(f"{name!r} is produced, so it cannot be known ahead. Leave it out of --known.")

    further = _further_inputs(
        rows, [name for name in table.names if name not in [well, *date, *named, *ignored]]
    )
    inputs = named + further
    volumes += [name for name in inputs if VOLUME_WORDS.search(name) and not LEVEL_WORDS.search(name)]
    missing, _ = declared_missing(options.missing)  # words count as not reported anyway
    return WellColumns(
        well=well,
        date=date,
        inputs=inputs,
        targets=targets,
        known=known,
        volumes=[name for name in inputs if name in volumes],
        oil=oil,
        water=water,
        gas=gas,
        injection=injection,
        days_on=days_on,
        full_day=_full_day(table.numbers(days_on), rows.daily) if days_on else 1.0,
        missing=missing,
        day_first=table.day_first,
    )


def _further_inputs(rows: Rows, names: list[str]) -> list[str]:
    """The numeric columns that change over a well's life. The others are mostly codes for the well."""
    numeric = [name for name in names if rows.table.kind(name) == "number"]
    changing = []
    for name in numeric:
        numbers = rows.table.numbers(name)
        low = np.full(len(rows.wells), np.nan)
        np.fmin.at(low, rows.well, numbers)
        if (numbers > low[rows.well]).any():
            changing.append(name)
    if words := [name for name in names if name not in numeric]:
        rows.notes.add(f"Left out, as they hold no numbers: {quoted(words, 10)}.")
    if fixed := [name for name in numeric if name not in changing]:
        rows.notes.add(
            f"Left out, as they never change within a well: {quoted(fixed, 10)}. "
            "Fixed properties belong in --wells."
        )
    return changing


def _full_day(on_stream: np.ndarray, daily: bool) -> float:
    running = on_stream[on_stream > 0]
    if len(running) and not daily and running.max() <= 1:
        raise InputError(
            "Time on stream is never above 1 in a month. Give it in days or hours, not as a share."
        )
    in_hours = len(running) and np.median(running) > (1.5 if daily else 45)
    return 24.0 if in_hours else 1.0
