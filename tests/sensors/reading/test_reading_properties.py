"""Seeded property tests of the readers, from bytes to readings."""

import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from kerasforecast.errors import InputError
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.read import read

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("properties") / "plant.csv"


def plant(seed, step="h", rows=80):
    rng = np.random.default_rng(seed)
    values = np.round(rng.normal(0, 10.0 ** rng.integers(0, 6), (rows, 2)), 2)
    values[1:-1][rng.random((rows - 2, 2)) < 0.1] = np.nan
    times = pd.date_range("2023-12-13", periods=rows, freq=step)
    return pd.DataFrame({"time": times, "y": values[:, 0], "Wärme": values[:, 1]})


@seeded
@given(
    seed=seeds,
    step=st.sampled_from(["min", "7h", "D", "B", "ME"]),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), (" ", ",")]),
    dates=st.sampled_from(["%Y-%m-%dT%H:%M", "%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d-%b-%y %H:%M"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    title=st.sampled_from(["", "Plant 4, north; export\n\n", "# logger\n"]),
    blank=st.sampled_from(["", "NULL", "Bad Input", "#N/A"]),
)
def test_how_a_table_is_saved_changes_nothing(
    path, seed, step, separator, marks, dates, encoding, line_end, title, blank
):
    clean = plant(seed, step)
    spelling = str.maketrans(dict(zip(",.", marks, strict=True)))
    saved = clean[["y", "Wärme"]].map(lambda x: blank if np.isnan(x) else f"{x:,.2f}".translate(spelling))
    saved.insert(seed % 3, "time", clean["time"].dt.strftime(dates))
    path.write_text(
        title + saved.to_csv(sep=separator, index=False, lineterminator="\n"), encoding, newline=line_end
    )
    readings = read(path, SensorOptions())
    assert list(readings.times) == list(clean["time"])
    assert_array_equal(readings.frame[["y", "Wärme"]], clean[["y", "Wärme"]])


@seeded
@given(seed=seeds, step=st.sampled_from(["s", "h", "D", "MS"]), share=st.floats(0.5, 1))
def test_shuffled_repeated_and_lost_rows_leave_each_reading_at_its_time(seed, step, share):
    kept = plant(seed, step).sample(frac=share, random_state=seed)
    readings = read(pd.concat([kept, kept[:9]]), SensorOptions())
    assert readings.times.is_monotonic_increasing and readings.times.is_unique
    assert (
        readings.frame["y"].set_axis(readings.times).dropna().to_dict()
        == kept.set_index("time")["y"].dropna().to_dict()
    )
    within = np.diff(readings.stretch) == 0
    assert (readings.clock.after(readings.times[:-1], 1) == readings.times[1:])[within].all()


@seeded
@given(seed=seeds, cut=st.integers(10, 70), resample=st.sampled_from([None, "3h", "1D"]))
def test_later_rows_never_change_earlier_ones(seed, cut, resample):
    table = plant(seed)
    changed = table.copy()
    changed.loc[cut + 1 :, ["y", "Wärme"]] = plant(seed + 1)[["y", "Wärme"]]
    one, other = (read(t, SensorOptions(resample=resample)) for t in (table, changed))
    assert_array_equal(*(r.frame[r.times <= table["time"][cut]] for r in (one, other)))


PIECES = [
    *',;\t \n\n\n"#-.:\0é',
    "1",
    "2.5",
    "1,234",
    "x",
    "time",
    "2024-01-02",
    "3/4/24",
    "10:30",
    "1e999",
    "NULL",
]


@settings(seeded, max_examples=300)
@given(
    edits=st.lists(st.tuples(st.integers(0, 250), st.integers(0, 30), st.sampled_from(PIECES)), max_size=12)
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(path, edits):
    text = plant(0, rows=8).to_csv(index=False)
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    path.write_text(text, "utf-8")
    with contextlib.suppress(InputError):
        readings = read(path, SensorOptions())
        assert len(readings.frame) == len(readings.times) == len(readings.stretch) > 0
        assert readings.times.is_monotonic_increasing and readings.times.is_unique
        assert not np.isinf(readings.frame.select_dtypes(float)).any(axis=None)
