"""Opening a plant's files as one table with a column for each reading."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from kerasforecast.core.options import listed
from kerasforecast.core.wording import key
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.io.parsing.missing import by_column
from kerasforecast.io.tables.bad_cells import blank_words
from kerasforecast.io.tables.table import Table, read_table
from kerasforecast.sensors.data import LongLayout, SensorColumns, value_columns
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.long.detection import find_layout
from kerasforecast.sensors.reading.long.pairs import stacked
from kerasforecast.sensors.reading.long.widen import Wanted, widen
from kerasforecast.sensors.reading.roles import assign_roles, check_present, find_time, stage_names

FILE = "file"  # as --series or --tag, where no column is called that: each row's file


def open_for_training(source: Any, options: SensorOptions) -> tuple[Table, SensorColumns]:
    table, layout = _open(source, options), LongLayout()
    staged = [str(name) for stage in listed(options.stage) for name in stage_names(table, stage)]
    targets, known = ([str(name) for name in listed(names)] for names in (options.target, options.known))
    if found := find_layout(table, options, targets + staged + known, layout):
        layout = replace(found, time=table.find_all(options.time) or _time_of_long(table, found, options))
        long, wanted = table, Wanted(targets or staged, known, options.series)
        table, layout = widen(long, layout, wanted, options)
        options = replace(_by_tag(options, long, layout), time=layout.time[:1], ignore=())
    blank_words(table, options.missing)
    return table, replace(assign_roles(table, options), long=layout)


def open_like(
    source: Any,
    options: SensorOptions,
    columns: SensorColumns,
    clock: Clock,
    plan: dict[str, pd.Index] | None = None,
) -> tuple[Table, SensorColumns, SensorOptions]:
    """A later file or, given the `plan`'s times by series, a table of the future; long or wide."""
    # The order of day and month that held in training gives way if the new dates prove the other.
    if options.day_first is not None:
        columns = replace(columns, day_first=options.day_first)
    is_alone = plan is not None and not isinstance(source, list | tuple)
    table = _open(source, replace(options, day_first=None, series=None if is_alone else options.series))
    if plan and columns.series and len(plan) == 1 and not table.has(columns.series):
        columns, plan = replace(columns, series=None), {"": next(iter(plan.values()))}
    tags = value_columns(columns)
    changing = [name for name in tags if name not in columns.static]
    is_wide = not columns.time or all(map(table.has, changing))
    if not is_wide and (found := find_layout(table, options, changing, columns.long)):
        time = columns.long.time or columns.time
        time = table.find_all(time) if all(map(table.has, time)) else _time_of_long(table, found, options)
        layout = replace(columns.long, time=time, tag=found.tag, value=found.value)
        wanted = Wanted(
            columns.targets, columns.known, columns.series, tags, clock, columns.day_first, plan or {}
        )
        table, options = widen(table, layout, wanted, options)[0], _by_tag(options, table, layout)
        columns = replace(columns, time=time[:1])
    elif columns.long.tag and not table.has(columns.time[0]):
        columns = replace(columns, time=find_time(table, []) or columns.time)
    blank_words(table, options.missing)
    check_present(table, columns)
    return table, columns, options


def _open(source: Any, options: SensorOptions) -> Table:
    table = read_table(source, options)
    labels = _file_labels(source if isinstance(source, list | tuple) else [source])
    lacking = {key(str(name)) for name in listed(options.target) if not table.has(str(name))}
    is_by_tag = len(labels) > 1 and lacking & set(map(key, labels))  # the target has a file of its own
    if (is_by_tag or FILE in [options.series, *listed(options.tag)]) and not table.has(FILE):
        table.add_file_column(FILE, labels)
    return stacked(table) if options.target and not options.time else table


def _file_labels(sources: list[Any] | tuple[Any, ...]) -> list[str]:
    """The files' names without their endings or, where those are alike, with their folders'."""
    paths = [
        Path(source).absolute() if isinstance(source, str | os.PathLike) else Path(str(number))
        for number, source in enumerate(sources, 1)
    ]
    names = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    if len(set(names)) < len(set(paths)):
        return [
            os.path.relpath(path.parent / name, os.path.commonpath(paths)).replace(os.sep, "/")
            for path, name in zip(paths, names, strict=True)
        ]
    return names


def _time_of_long(table: Table, layout: LongLayout, options: SensorOptions) -> list[str]:
    if time := find_time(
        table, [*layout.tag, *layout.value, *table.find_all(list(filter(table.has, listed(options.series))))]
    ):
        return time
    raise InputError(f"{table.name} has a row for each tag, but no column of times. Name it with --time.")


def _by_tag(options: SensorOptions, long: Table, layout: LongLayout) -> SensorOptions:
    """What is declared of the column of values holds for every tag. What is said of quality has been used."""
    values = set(map(key, layout.value))

    def restated(given: Any) -> list[Any]:
        pairs = [(None if name and key(name) in values else name, v) for name, v in by_column(given)]
        return [v if name is None else f"{name}={v}" for name, v in pairs if not (name and long.has(name))]

    return replace(options, missing=restated(options.missing), keep=restated(options.keep))
