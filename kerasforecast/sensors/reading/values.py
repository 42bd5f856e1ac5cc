"""A table's cells as the readings, stamps and series that the sensors task works with."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kerasforecast.core.wording import one_spelling, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.parsing.zones import in_zone
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import Table
from kerasforecast.io.tables.time_columns import calendar_part, holds_coded_dates
from kerasforecast.sensors.data import SensorColumns, Values, value_columns
from kerasforecast.sensors.reading import bad_readings

_NO_LABEL = r"^(|nan|NaN|NULL|null|#N/A|<NA>)$"


def read_values(table: Table, columns: SensorColumns) -> Values:
    values = Values(valid=dict(columns.valid))
    declared = 0
    for name in value_columns(columns):
        if name in columns.categorical:
            missing = [f"{value:.15g}" for value in columns.missing]
            values.columns[name], values.labels[name] = _labels(table, name, missing)
            continue
        if table.kind(name) in ("text", "time"):
            example = quoted(table.sample(name).unique().to_pylist(), 3)
            raise InputError(f"{name!r} should hold numbers, but in {table.name} it has {example}.")
        numbers = values.columns[name] = table.numbers(name)
        valid = columns.valid.get(name)
        declared += bad_readings.remove_declared(name, numbers, columns.missing, valid, table.notes)
        low, high = valid or (None, None)
        if (low is None or high is None) and (limit := bad_readings.absurd_limit(numbers)):
            table.note(str(bad_readings.absurd_note(name, numbers)))
            numbers[np.abs(numbers) > limit] = np.nan
            values.valid[name] = [-limit if low is None else low, limit if high is None else high]
    if declared:
        table.note(bad_readings.missing_note(declared, columns.missing), routine=True)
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


def read_stamps(table: Table, columns: SensorColumns, series: np.ndarray, clock: Clock | None) -> pd.Index:
    """Dates and times, or step numbers as floats; blanks are NaT or NaN. `clock` is a trained model's."""
    if not columns.time:
        if columns.series is None:
            return pd.Index(table.row_numbers)
        return pd.Index(pd.Series(series).groupby(series).cumcount().to_numpy())
    if _counts_steps(table, columns.time) if clock is None else clock.kind == "rows":
        steps = table.numbers(columns.time[0], strict=True)
        if (np.abs(steps) > 1e12).any():
            row = int(np.nanargmax(np.abs(steps)))
            raise InputError(f"{table.describe(columns.time[0], row)} is neither a time nor a step number.")
        return pd.Index(steps)
    times = read_times(table, columns.time, usual_day_first=columns.day_first, series=series)
    if clock is None or table.format.timezone:
        return times
    if clock.zone is None:
        return times if times.tz is None else times.tz_localize(None)
    # A model that saw only winter's offset must not force it on stamps that carry summer's.
    keeps_its_own = (
        times.tz is not None and clock.zone.startswith(("UTC+", "UTC-")) and str(times.tz) != "UTC"
    )
    return times if keeps_its_own else in_zone(times, clock.zone, series)


def _counts_steps(table: Table, names: list[str]) -> bool:
    if len(names) > 1 or table.kind(names[0]) != "number":
        return False
    return not holds_coded_dates(table, names[0]) and calendar_part(names[0]) != "year"
