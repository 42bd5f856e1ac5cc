import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import foreseen
from kerasforecast.io.tables.bad_cells import blank_impossible, blank_placeholders, check_declared
from kerasforecast.io.tables.table import read_table


def readings(low, high, code=None, count=5, decimals=2):
    values = np.random.default_rng(0).uniform(low, high, 300).round(decimals)
    if code is not None:
        values[10 : 10 + 7 * count : 7] = code
    return values


def blanked(columns, *declared, **options):
    table = read_table(pd.DataFrame(columns))
    numbers = {name: table.numbers(name) for name in table.names}
    found = blank_placeholders(table, numbers, *declared, **options)
    return found, {name: int(np.isnan(values).sum()) for name, values in numbers.items()}, list(table.notes)


@pytest.mark.parametrize(
    ("low", "high", "code", "count"),
    [
        (70, 90, -9999, 1),
        (70, 90, -200, 5),
        (70, 90, -1, 5),
        (-20, 40, -999.25, 5),
        (0, 50_000, -999, 2),
        (0, 3000, 99_999, 1),
        (0, 100, float(np.float32(3276.7)), 5),
        (0, 1, 65_535, 40),
    ],
)
def test_a_usual_code_far_from_the_rest_is_missing(low, high, code, count):
    found, blanks, notes = blanked({"x": readings(low, high, code, count)})
    assert (found, blanks) == ({"x": [code]}, {"x": count})
    assert f"{count} cell" in notes[0] and "row 10" in notes[0] and "`keep=" in notes[0]


@pytest.mark.parametrize(
    "values",
    [
        readings(980, 1030, decimals=0),
        readings(-9, 30, decimals=0),
        readings(0, 30, -1, decimals=0),
        readings(1470, 1490, 0),
        readings(90, 99.8, 99.9, 40, 1),
        readings(0, 20_000, 9999, 1),
        readings(0, 2, 100, 40),
        readings(-1, 1, 1480, 40),
        readings(1170, 1230, -0.3, 40),
        np.tile([-1.0, 0, 1], 50),
        np.tile([0.0, -200, -100], 50),
    ],
)
def test_real_values_stay(values):
    assert blanked({"x": values}) == ({}, {"x": 0}, [])


@pytest.mark.parametrize(
    ("low", "high", "code"),
    [(0, 6000, 9999), (0, 20_000, 9999), (0, 100, -1), (0, 8, 99), (70, 80, -40), (0, 9, 8888)],
)
def test_what_could_be_either_is_asked_about(low, high, code):
    columns = {"x": readings(low, high, code)}
    with pytest.raises(InputError, match=f"exactly {code} in 5 cells.*missing='x={code}'.*keep='x={code}'"):
        blanked(columns)
    assert blanked(columns, f"x={code}")[1] == {"x": 5}
    assert blanked(columns, (), f"x={code}")[1] == {"x": 0}


def test_one_column_settles_a_code_for_another_but_not_among_its_real_values():
    columns = {"a": readings(0, 10, -200), "b": readings(2, 9000, -200), "c": readings(-300, 0, -200)}
    assert blanked(columns)[1] == {"a": 5, "b": 5, "c": 0}


def test_a_code_stands_out_in_its_own_series():
    values = np.r_[readings(100, 300, 9999, 2), readings(5000, 40_000)]
    assert blanked({"x": values})[1] == {"x": 0}
    assert blanked({"x": values}, groups=np.repeat([0, 1], 300))[1] == {"x": 2}


@pytest.mark.parametrize("missing", ["Days On=55", {"days_on": 55}, {"days_on": [55, 56]}])
def test_a_placeholder_can_be_declared_for_one_column(missing):
    found, blanks, _ = blanked({"days_on": [30, 55, 31], "oil": [55, 60, 70]}, missing)
    assert blanks == {"days_on": 1, "oil": 0} and list(found) == ["days_on"]


def test_declarations_are_checked():
    table = read_table(pd.DataFrame({"flow": [1, 2]}))
    with pytest.raises(InputError, match="Did you mean 'flow'"):
        check_declared(table, "flwo=1", ())
    with pytest.raises(InputError, match="takes a number"):
        check_declared(table, (), "flow")


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(-1e5, 1e5), st.floats(1, 1e5))
def test_a_foreseen_code_is_one_that_training_would_have_found(low, width):
    values = readings(low, low + width, decimals=6)
    codes = foreseen([values.min(), values.max()])
    assert -999_999_999 in codes
    for code in codes[::7]:
        assert blanked({"x": np.r_[values, code]})[0] == {"x": [code]}


def test_impossible_cells_cost_themselves_unless_they_are_common():
    table = read_table(pd.DataFrame({"days": np.r_[55, np.full(95, 30), 40, 40, 40, 40, 40, 40]}))
    days = table.numbers("days")
    with pytest.raises(
        InputError, match="'55' in column 'days' on row 0 of the table is too long, like 6 more"
    ):
        blank_impossible(table, "days", days, days > 31, "is too long")
    blank_impossible(table, "days", days, days > 50, "is too long")
    assert np.flatnonzero(np.isnan(days)).tolist() == [0]
    assert list(table.notes) == [
        "'55' in column 'days' on row 0 of the table is too long. Took it as missing."
    ]


def test_a_round_code_among_states_is_asked_about():
    with pytest.raises(InputError, match="exactly -200"):
        blanked({"x": readings(0, 1, -200, decimals=0)})
