"""From a long table to one with a column for each tag, in which no cell is from later than its row."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.options import listed
from kerasforecast.core.wording import counted, did_you_mean, key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import DAY, SECOND, Clock, from_ticks
from kerasforecast.io.sources.sheet import Cells, as_text
from kerasforecast.io.tables.table import Table
from kerasforecast.limits import check_limit
from kerasforecast.sensors.data import LongLayout
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import spacing
from kerasforecast.sensors.reading.long import quality, steps
from kerasforecast.sensors.reading.long.log import Log, last_entries, read_tags, split_by_tag
from kerasforecast.sensors.reading.long.steps import Steps
from kerasforecast.sensors.reading.ordering import two_plans
from kerasforecast.sensors.reading.values import read_series, read_stamps


@dataclass
class Wanted:
    """What is asked of a long table. Names are as the user or a trained model spells them."""

    targets: list[str]
    known: list[str]
    series: str | None
    tags: list[str] | None = None  # a trained model's; None for all that the table has
    clock: Clock | None = None
    day_first: bool | None = None
    times: dict[str, pd.Index] = field(default_factory=dict)  # by series, the steps that a plan is read for


def widen(
    table: Table, layout: LongLayout, wanted: Wanted, options: SensorOptions
) -> tuple[Table, LongLayout]:
    """The new table, and the `layout` with what was learned of how the tags were logged."""
    series, series_names = read_series(table, wanted.series)
    tag, tags = read_tags(table, layout.tag)
    times = read_stamps(table, layout.time, series * len(tags) + tag, wanted.clock, wanted.day_first)
    usable = ~pd.isna(times)
    at = np.zeros(len(table), np.int64)
    at[usable] = spacing.instants(times[usable])
    logs = split_by_tag(table, tag, tags, Log(np.arange(len(table)), series, at), usable)
    carried = table.find_all([*listed(wanted.series), *filter(table.has, listed(options.static))])
    logs = _chosen(table, logs, wanted, options, carried)
    targets, known = (
        [t for t in logs if key(t) in map(key, names)] for names in (wanted.targets, wanted.known)
    )

    others = [name for name in table.names if name not in layout.time + layout.tag + layout.value + carried]
    qualities = [name for name in others if quality.is_quality(table, name)]
    bad, good = quality.bad_rows(table, qualities, options, layout.good)
    values = _values(table, layout.value, bad)
    layout = _with_rhythms(replace(layout, good=good), logs, values, targets, is_plan=bool(wanted.times))
    until = last_entries([logs[tag] for tag in logs if tag not in known], len(series_names))
    _check_repeats(table, logs, values, times, dict.fromkeys(known, until), others)
    # Of two entries for one time the first counts, as in any table; but of two changes the last stands.
    logs = {tag: log if tag in layout.on_change else log.take(~log.repeats) for tag, log in logs.items()}

    trained = _length(wanted.clock)
    averaged = _length(spacing.resampling_clock(options.resample, times) if options.resample else None)
    if wanted.times and 0 < trained < 27 * DAY:
        asked = [spacing.instants(wanted.times.get(name, times[:0])) for name in series_names]
        rows = steps.for_plan(logs, layout, asked, trained, bool(averaged))
    else:
        rows = steps.for_readings(logs, layout, targets, times, trained, averaged)
    stamps = from_ticks(rows.at, times.tz) if isinstance(times, pd.DatetimeIndex) else rows.at / SECOND
    columns: dict[str, Cells] = {layout.time[0]: stamps}
    for name in carried:
        filled = np.flatnonzero(table.text(name) != "")
        first = pd.Series(filled).groupby(series[filled]).first().reindex(rows.series, fill_value=-1)
        columns[name] = _cells_at(as_text(table.cells(name)), first.to_numpy())
    for name, log in logs.items():
        is_sample = name in targets and (options.horizon == 0 or name not in layout.on_change)
        standing = rows.standing(log, _lasts(name, log, layout, rows, is_sample))
        if name not in known:  # the rows after the last reading are a plan
            standing[rows.at >= until[rows.series] + max(rows.length, 1)] = -1
        columns[name] = _cells_at(values, standing)

    said = f"Made a column for each tag in {quoted(layout.tag)}"
    if not rows.are_stamps and not averaged:
        said += (
            f", with its latest value {Clock('fixed', rows.length / SECOND)}; --resample sets another step"
        )
    table.note(f"{said}.", routine=True)
    if held := [name for name in logs if name in layout.on_change]:
        table.note(f"Took {quoted(held)} as logged on change: a value stands until the next.", routine=True)
    if unused := [name for name in others if name not in qualities and table.kind(name) != "empty"]:
        table.note(f"Left out {quoted(unused)}: neither tag, time nor value.", routine=True)
    return table.derived(columns, lambda row: f"the row for {stamps[row]}"), layout


def _chosen(
    table: Table, logs: dict[str, Log], wanted: Wanted, options: SensorOptions, carried: list[str]
) -> dict[str, Log]:
    """The tags that are needed, under a trained model's spelling."""
    if wanted.tags is None:
        ignored = {key(str(name)) for name in listed(options.ignore) if not table.has(name)}
        for name in sorted(ignored - set(map(key, logs))):
            raise InputError(f"There is no tag {name!r} to ignore in {table.name}.{did_you_mean(name, logs)}")
        chosen = {tag: log for tag, log in logs.items() if key(tag) not in ignored}
        check_limit("columns", len(chosen), f"With a column for each tag, {table.name}")
        if not chosen:
            raise InputError(f"--ignore leaves no tag of {table.name}.")
        return chosen
    by_key = {key(tag): tag for tag in logs}
    needed = [name for name in wanted.tags if key(name) not in map(key, carried)]
    if lacking := [name for name in needed if key(name) not in by_key]:
        raise InputError(
            f"The model needs the tags {quoted(lacking, 20)}, which have no row in {table.name}. It has "
            f"{quoted(list(logs), 20)}. Of a tag that is logged on change, export the last earlier value too."
        )
    return {name: logs[name if name in logs else by_key[key(name)]] for name in needed}


def _values(table: Table, names: list[str], bad: np.ndarray) -> Cells:
    """Some historians have a column for each type of value, of which a row fills one."""
    values = table.cells(names[0])
    if len(names) == 1 and isinstance(values, np.ndarray):
        return np.where(bad, np.nan, values)
    values = as_text(values)
    for name in names[1:]:
        is_null = pc.match_substring_regex(values, r"(?i)^(|null|\\N|nan)$")
        values = pc.if_else(is_null, as_text(table.cells(name)), values)
    return pc.if_else(bad, "", values)


def _with_rhythms(
    layout: LongLayout, logs: dict[str, Log], values: Cells, targets: list[str], is_plan: bool
) -> LongLayout:
    gaps, on_change = dict(layout.gaps), list(layout.on_change)
    busiest = max(logs.values(), key=lambda log: len(log.at))
    for tag in [tag for tag in logs if tag not in gaps]:
        gap, stands = logs[tag].rhythm(values, busiest, tag in targets)
        gaps[tag] = gap / SECOND
        on_change += [tag] * (stands and not is_plan)  # a plan that stops short is not one that stays level
    return replace(layout, gaps=gaps, on_change=on_change)


def _check_repeats(
    table: Table,
    logs: dict[str, Log],
    values: Cells,
    times: pd.Index,
    plans: dict[str, np.ndarray],
    others: list[str],
) -> None:
    """`plans` has, for each tag that is known ahead, the time in each series after which it is a plan."""
    clashing = []
    for tag, log in logs.items():
        clash = log.clashes(values)
        for row in log.rows[clash & (log.at > plans[tag][log.series])][:1] if tag in plans else ():
            raise two_plans(times[row], table.place(row))
        clashing += [log.rows[clash]]
    rows = np.sort(np.concatenate(clashing))
    if len(rows):
        example = f"such as {times[rows[0]]} on {table.place(rows[0])}"
        if len(rows) > max(0.2 * sum(len(log.at) for log in logs.values()), 4):
            names = [name for name in others if 1 < len(as_text(table.cells(name)).unique()) < len(table) / 2]
            raise InputError(
                f"{counted(len(rows), 'row')} repeat a tag and time with another value, {example}. Name what "
                f"tells them apart with --series or a second --tag: {quoted([*names, 'file'])}."
            )
        table.note(f"Kept one value where {counted(len(rows), 'row')} repeat a tag and time, {example}.")


def _length(clock: Clock | None) -> int:
    return round((clock.seconds or 0) * SECOND) if clock else 0


def _lasts(tag: str, log: Log, layout: LongLayout, rows: Steps, is_sample: bool) -> float:
    """How long an entry stands. A target's sample is no reading of the steps until the next."""
    if tag in layout.on_change:
        return 0 if is_sample else np.inf
    period, gaps = layout.gaps[tag] * SECOND, log.gaps
    if is_sample if period >= 1.5 * rows.length else rows.are_stamps:
        return 0
    return float(gaps[gaps < 1.5 * period].max(initial=period))  # until the next is overdue


def _cells_at(cells: Cells, rows: np.ndarray) -> Cells:
    if isinstance(cells, np.ndarray):
        return np.where(rows < 0, np.nan, cells[rows])
    return cells.take(pa.array(rows, mask=rows < 0)).fill_null("")
