"""A table's cells as the readings, stamps and series that the sensors task works with."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kerasforecast.core.wording import one_spelling, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.bad_cells import declared_for
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import Table
from kerasforecast.io.tables.time_columns import calendar_part, holds_coded_dates
from kerasforecast.sensors.data import SensorColumns, Values, value_columns
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.bad_readings import blank_bad_readings
from kerasforecast.sensors.reading.long.quality import OPC_GOOD, bad_rows, of_each_tag

_NO_LABEL = r"^(|nan|NaN|NULL|null|#N/A|<NA>)$"


def read_values(table: Table, columns: SensorColumns, options: SensorOptions, series: np.ndarray) -> Values:
    values = Values(valid=dict(columns.valid))
    for name in value_columns(columns):
        if name in columns.categorical:
            missing = [f"{value:.15g}" for value in columns.missing + declared_for(name, options.missing)[0]]
            values.columns[name], values.labels[name] = _labels(table, name, missing)
        elif table.kind(name) in ("text", "time"):
            example = quoted(table.sample(name).unique().to_pylist(), 3)
            raise InputError(f"{name!r} should hold numbers, but in {table.name} it has {example}.")
        else:
            values.columns[name] = table.numbers(name)
    # A file in which a tag is bad throughout would not show by itself that the column is one of quality.
    for name, tag in (of_each_tag(table) | (columns.quality or {})).items():
        if table.has(name) and tag in values.columns and name not in values.columns:
            is_bad = bad_rows(table, [name], options, {name: OPC_GOOD})[0]
            values.columns[tag] = np.where(is_bad, np.nan, values.columns[tag])
    blank_bad_readings(table, values, columns, options, series)
    return values


def _labels(table: Table, name: str, missing: list[str]) -> tuple[np.ndarray, list[str]]:
    encoded = as_text(table.cells(name)).dictionary_encode()
    # pandas writes whole numbers as 3.0 once their column has a blank.
    text = pc.replace_substring_regex(encoded.dictionary, r"^(-?\d+)\.0$", r"\1")
    spelled = np.array(one_spelling(text.to_pylist()), object)
    labels = sorted(set(spelled[~matches(text, _NO_LABEL)]) - set(missing))
    index = {label: i for i, label in enumerate(labels)}
    codes = np.array([index.get(label, np.nan) for label in spelled], float)
    return codes[encoded.indices.to_numpy()], labels


def read_series(table: Table, name: str | None) -> tuple[np.ndarray, list[str]]:
    if name is None:
        return np.zeros(len(table), np.int64), [""]
    codes, names = pd.factorize(table.text(name), sort=True)
    if names[0] == "":
        raise InputError(
            f"{name!r} is blank on {table.place(int(codes.argmin()))}. Every row needs its series."
        )
    return codes, list(names)


def read_stamps(
    table: Table, names: list[str], series: np.ndarray, clock: Clock | None, day_first: bool | None
) -> pd.Index:
    """Dates and times, or step numbers as floats; blanks are NaT or NaN. `clock` is a trained model's."""
    if _counts_steps(table, names) if clock is None else clock.kind == "rows":
        steps = table.numbers(names[0], strict=True)
        if (np.abs(steps) > 1e12).any():
            row = int(np.nanargmax(np.abs(steps)))
            raise InputError(f"{table.describe(names[0], row)} is neither a time nor a step number.")
        return pd.Index(steps)
    times = read_times(table, names, usual_day_first=day_first, series=series)
    return times if clock is None or times.isna().all() else _on_trained_clock(table, times, clock.zone)


def _on_trained_clock(table: Table, times: pd.DatetimeIndex, zone: str | None) -> pd.DatetimeIndex:
    """A model knows the time of day by the clock of its training data."""
    first = times.dropna()[0]
    if zone is None:
        if times.tz is not None and not table.format.timezone:
            raise InputError(
                f"The times in {table.name} have a time zone, as in {first}, and those that the model was "
                "trained on had none. Say which clock training used, such as --timezone Europe/Oslo or UTC."
            )
        return times
    if times.tz is None:
        raise InputError(
            f"The times in {table.name} have no time zone, as in {first}, and the model's are in {zone}. "
            f"Say which clock this file uses, such as --timezone {zone!r} if it is the same."
        )
    if not zone.startswith(("UTC+", "UTC-")):
        return times if table.format.timezone else times.tz_convert(zone)
    # A model that saw only winter's offset must not force it on stamps that carry summer's.
    shift = abs(first.utcoffset() - first.tz_convert(zone).utcoffset())
    return times if shift <= pd.Timedelta(hours=1) and str(times.tz) != "UTC" else times.tz_convert(zone)


def _counts_steps(table: Table, names: list[str]) -> bool:
    if len(names) > 1 or table.kind(names[0]) != "number":
        return False
    return not holds_coded_dates(table, names[0]) and calendar_part(names[0]) != "year"
