"""Placeholders, impossible cells, totals and repeated rows."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.errors import DataWarning, InputError
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field

MONTHS = pd.date_range("2020-01-01", periods=24, freq="MS")


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([["A", "B", "C", "D", "I"], MONTHS], names=["well", "date"])
    rows = rows.to_frame(index=False).assign(days_on=28.0, whp=rng.uniform(90, 110, len(rows)))
    volume = rng.uniform(1000, 3000, len(rows)).round(1)
    return rows.assign(oil=volume * (rows["well"] != "I"), injection=volume * (rows["well"] == "I"))


def read(table, **options):
    return kf.WellForecaster(**options).read(table)


def read_later(table, field, **options):
    return reread_field(table, kf.WellForecaster(**options)._options(), field.columns, field.locations, 1)


def blanks(field):
    return [
        (field.wells[well], month, field.columns.inputs[column])
        for well, month, column in np.argwhere(np.isnan(field.values))
    ]


@pytest.mark.parametrize(
    ("column", "value"),
    [("oil", 99999), ("oil", -9999), ("whp", -999.25), ("oil", -3), ("oil", 1e30), ("days_on", 55)],
)
def test_a_bad_cell_costs_that_cell_alone_and_is_named(table, column, value):
    clean = read(table)
    table.loc[23, column] = value
    for field in (read(table), read_later(table, clean)):
        assert blanks(field) == [("A", 23, column)]
        assert "row 23" in " ".join(field.notes.unusual)


def test_common_impossible_cells_refuse_the_file(table):
    table.loc[:20, "oil"] *= -1
    with pytest.raises(InputError, match="too many to be strays"):
        read(table)


def test_a_placeholder_can_be_declared_for_one_column_or_kept(table):
    table.loc[0, ["oil", "whp"]] = 105
    table.loc[1, "oil"] = 99999
    field = read(table, missing="whp=105", keep="oil=99999")
    assert blanks(field) == blanks(read_later(table, field, keep=99999)) == [("A", 0, "whp")]
    codes = field.columns.conventions.codes
    assert 105 in codes["whp"] and 105 not in codes["oil"]
    assert 99999 in codes["whp"] and 99999 not in codes["oil"]


def test_a_declared_placeholder_is_missing_in_a_float32_column(table):
    table.loc[5, "oil"] = 99999.9
    table.loc[6:9, "oil"] = [9e4, 1e5, 1.1e5, 1.2e5]  # so that nothing but the option gives it away
    single = table.astype({"oil": "float32"})
    assert float(single.loc[5, "oil"]) != 99999.9
    assert blanks(read(single, keep=99999.9)) == []
    assert blanks(read(single, missing=99999.9, keep=99999.9)) == [("A", 5, "oil")]


def test_months_of_zeros_for_every_well_are_not_yet_reported(table):
    clean, ahead = read(table), table["date"] > MONTHS[-3]
    table.loc[ahead & (table["well"] == "A"), "oil"] = 0
    assert len(read(table).months) == 24, "one well may be shut in"
    table.loc[ahead | (table["date"] == MONTHS[5]), ["oil", "injection", "days_on"]] = 0
    for field in (read(table), read_later(table, clean)):
        assert len(field.months) == 22
        assert "not yet reported" in " ".join(field.notes.unusual)
        assert (field.column("oil")[:, 5] == 0).all(), "a shutdown in the past is real"


def summed(table, wells, name):
    return (
        table[table["well"].isin(list(wells))].groupby("date", as_index=False)["oil"].sum().assign(well=name)
    )


@pytest.mark.parametrize(
    "totals",
    [
        lambda t: summed(t, "ABCD", ""),
        lambda t: pd.concat([summed(t, "AC", "Platform 1"), summed(t, "BD", "Platform 2")]),
        lambda t: t.groupby("well", as_index=False)["oil"].sum().assign(date="Total"),
        lambda t: t.assign(zone="All zones"),
    ],
    ids=["no name", "wells that lie apart", "among the dates", "among the zones"],
)
def test_totals_are_skipped_wherever_they_are_marked(table, totals):
    table = table.assign(date=table["date"].astype(str), zone="Brent")
    field = read(pd.concat([table, totals(table)]))
    np.testing.assert_array_equal(field.values, read(table).values)
    assert "Skipped the totals" in " ".join(field.notes)


def test_a_total_that_training_found_is_skipped_in_a_short_later_file(table):
    table = pd.concat([table, summed(table, "AB", "North")])
    assert "North" not in read_later(table[table["date"] > MONTHS[-3]], read(table)).wells


def test_wells_that_only_look_like_totals_are_kept(table):
    table["oil"] = table["well"].map({"A": 1, "B": 2, "C": 3, "D": 6, "I": 0}) * np.tile(table["oil"][:24], 5)
    table = table.replace({"well": {"A": "Total E&P 1-23H", "B": "Summit 2"}}).assign(operator="Total")
    assert len(read(table).wells) == 5


def test_rows_that_contradict_one_another_need_an_option(table):
    twice = pd.concat([table, table[:1].assign(oil=7.0)])
    by_case = pd.concat([table.assign(scenario="low"), table.assign(scenario="high", oil=table["oil"] + 1)])
    for source in (
        twice,
        by_case,
        [table, table.assign(oil=table["oil"] + 1)],
        [table, twice[["well", "date", "oil"]][-1:]],
    ):
        with pytest.raises(InputError, match="differ.*`repeats`"):
            read(source)
    first = {how: read(twice, repeats=how) for how in ("sum", "last")}
    first = {how: field.column("oil")[field.wells.index("A"), 0] for how, field in first.items()}
    assert first == pytest.approx({"sum": table["oil"][0] + 7, "last": 7})


@pytest.mark.parametrize("days_later", [0, 15])
def test_a_well_that_always_has_two_rows_has_them_added_up(table, days_later):
    second = table[:24].assign(oil=10.0, date=table["date"] + pd.Timedelta(days=days_later))
    field = read(pd.concat([table, second]))
    np.testing.assert_allclose(field.column("oil")[field.wells.index("A")], table["oil"][:24] + 10, rtol=1e-6)
    assert field.column("days_on").max() <= 31


def test_a_plan_may_repeat_a_row_but_not_contradict_it(table):
    field = read(table, known="injection")
    plan = pd.DataFrame({"well": ["I", "I"], "date": "2022-01-01", "injection": 9999, "note": ["a", "b"]})
    with pytest.warns(DataWarning, match="the same as an earlier one"):
        assert read_plan(plan, field)[1][field.wells.index("I")] == 9999
    for other in (
        plan.assign(injection=[0, 500]),
        plan.assign(date=["2022-01-01", "2022-01-31"], injection=[4, 5]),
    ):
        with pytest.raises(InputError, match="'I' has two rows"):
            read_plan(other, field)
    with pytest.raises(InputError, match="negative for well 'I'"):
        read_plan(plan.assign(injection=-5), field)


def test_a_plan_keeps_its_new_well_and_reaches_as_far_as_it_covers(table):
    links = pd.DataFrame({"injector": "I", "producer": ["A", "NEW"]})
    field = read(table, known=["injection", "days_on"], connections=links, horizon=2)
    months = pd.date_range("2022-01-01", periods=4, freq="MS")
    plan = pd.concat(
        pd.DataFrame({"well": well, "date": months, "injection": 5 * (well == "I")}) for well in ("I", "NEW")
    )
    with pytest.warns(DataWarning, match="no 'days_on'"):
        planned, values = read_plan(plan, field, 12)
    assert planned.wells[-1] == "NEW"
    np.testing.assert_array_equal(values[planned.wells.index("I"), :, 0], [5] * 4)
