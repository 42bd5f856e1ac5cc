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
    table = table.replace({"well": {"A": "Total E&P 1-23H", "B": "Summit 2", "D": "Field D"}}).assign(
        operator="Total"
    )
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


def test_a_total_is_found_among_wells_that_decline_nearly_alike(table):
    decline = np.exp(-0.02 * np.tile(np.arange(24), 5)) * (table["whp"] / 5 + 80)
    table["oil"] = (table["well"].map({"A": 30, "B": 19, "C": 14, "D": 25, "I": 0}) * decline).round(1)
    table = table.replace({"well": {"A": "Total-1"}})
    foot = pd.DataFrame({"oil": [table["oil"].sum()]})
    field = read(pd.concat([table, summed(table, ["Total-1", *"BCD"], "Brent"), foot]))
    assert sorted(field.wells) == ["B", "C", "D", "I", "Total-1"]


@pytest.mark.parametrize(
    ("column", "words"),
    [("basis", ["Gross", "Net"]), ("kind", ["Metered", "Allocated"]), ("Amendment", [0, 1])],
)
def test_two_accounts_of_one_volume_are_not_added_up(table, column, words):
    both = [
        table.assign(oil=table["oil"] * share, **{column: word})
        for word, share in zip(words, (1, 0.8), strict=True)
    ]
    with pytest.raises(InputError, match="differ.*`repeats`"):
        read(pd.concat(both))


def test_a_stray_date_costs_its_row_but_stops_a_plan(table):
    field = read(table, known="injection")
    table["date"] = table["date"].astype(str).mask(table.index == 5, "2020-06-31")
    stray = read(table)
    assert {(well, month) for well, month, _ in blanks(stray)} == {("A", 5)}
    assert "'2020-06-31' in column 'date' on row 5" in " ".join(stray.notes.unusual)
    with pytest.raises(InputError, match="has no date"):
        read_plan(table, field)


def test_a_well_that_is_respelled_halfway_is_questioned(table):
    table["well"] += "-1"
    with pytest.raises(InputError, match="'A-1' and 'a1' look like one well"):
        read(table.assign(well=table["well"].mask(table.index.isin(range(12, 24)), "a1")))
    assert len(read(table.replace({"well": {"B-1": "a1"}})).wells) == 5


def test_tables_with_a_column_for_each_month_or_each_well_and_fluid(table, tmp_path):
    table = table[["well", "date", "oil", "injection"]].replace({"well": {"I": "I1"}})
    long = table.melt(["well", "date"], var_name="fluid").query("value > 0")
    by_month = long.pivot(index=["well", "fluid"], columns="date", values="value")
    by_month = by_month.set_axis(MONTHS.strftime("%b-%y"), axis=1).assign(Total=1e5)
    by_well = long.assign(name=long["well"] + "1_" + long["fluid"].str[:3]).pivot(
        index="date", columns="name", values="value"
    )
    with pd.ExcelWriter(tmp_path / "field.xlsx") as book:
        for fluid in ("oil", "injection"):
            by_month.xs(fluid, level="fluid").to_excel(book, sheet_name=fluid)
    sheets = {"sheet": "oil/injection", "wide": ["oil", "injection"]}
    for field in (read(by_month.reset_index()), read(tmp_path / "field.xlsx", **sheets), read(by_well)):
        assert list(field.totals_read.values()) == pytest.approx(table[["oil", "injection"]].sum().tolist())
        assert (field.producers.sum(), field.injectors.sum(), len(field.months)) == (4, 1, 24)
    with pytest.raises(InputError, match="a column for each date.*`wide="):
        read(tmp_path / "field.xlsx", sheet="oil")


def test_row_numbers_prices_and_the_field_are_no_wells(table):
    wide = table.pivot(index="date", columns="well", values="oil").reset_index()
    wide[["No", "Oil price", "Field oil"]] = np.arange(1, 25)[:, None] * [1, 3, 500]
    assert sorted(read(wide, wide="oil").wells) == [*"ABCDI"]


def test_a_row_that_names_no_zone_and_adds_up_the_zones_is_a_total(table):
    zones = [
        table.assign(oil=table["oil"] * share, zone=zone)
        for zone, share in {"U": 0.3, "L": 0.7, "": 1}.items()
    ]
    assert read(pd.concat(zones)).totals_read["oil"] == pytest.approx(table["oil"].sum())


@pytest.mark.parametrize("name", ["Oil volume (bbl)", "injection"])
def test_a_running_total_is_questioned_despite_its_heading_and_a_correction(table, name):
    table = table.rename(columns={"oil": "Oil volume (bbl)"})
    table = pd.concat(
        [
            table.assign(well=table["well"] + str(n), **{name: table[name] + n * n * (table[name] > 0)})
            for n in range(5)
        ],
        ignore_index=True,
    )
    running = table.assign(**{name: table.groupby("well")[name].cumsum()})
    running.loc[running[name].idxmax(), name] *= 0.9
    with pytest.raises(InputError, match="looks like a running total"):
        read(running)
    assert read(running, cumulative=name).totals_read[name] == pytest.approx(table[name].sum(), rel=0.02)


def test_a_total_of_the_injectors_alone_is_skipped(table):
    second = table.query("well == 'I'").assign(well="J", injection=table["whp"] * 20)
    table = pd.concat([table, second])
    plant = table.groupby("date", as_index=False)["injection"].sum().assign(well="Plant")
    assert "Plant" not in read(pd.concat([table, plant])).wells


@pytest.mark.parametrize(("producer", "injector"), [("P", "I"), ("OIL", "SWD")])
def test_a_wells_type_tells_injected_water_from_produced(table, producer, injector):
    kinds = np.where(table["well"] == "I", injector, producer)
    field = read(table.rename(columns={"injection": "water"}).assign(type=kinds))
    assert (field.producers.sum(), field.injectors.sum()) == (4, 1)


def test_the_saved_model_is_given_the_codes_of_training_and_the_usual_ones(table):
    table.loc[3, "oil"] = 555
    codes = read(table, missing="oil=555", keep="oil=32767").columns.conventions.codes["oil"]
    assert {555, 99999, -9999} <= set(codes) and not {999, 32767} & set(codes)


@pytest.mark.parametrize(("zeros", "injecting", "months"), [(3, 1, 21), (4, 1, 24), (11, 0, 13), (12, 0, 24)])
def test_a_long_run_of_zeros_at_the_end_is_a_field_that_has_shut(table, zeros, injecting, months):
    table.loc[table["date"] >= MONTHS[-zeros], ["oil", "injection"]] *= [0, injecting]
    assert len(read(table).months) == months


@pytest.mark.parametrize("injector", ["INJ-1", "WI 2", "SWD_A", "I1"])
def test_an_injector_is_not_read_as_a_producer_of_a_wide_file(table, injector):
    wide = table.pivot(index="date", columns="well", values="whp").reset_index()
    wide.columns = ["date", "P1", "P2", "P3", "P4", injector]
    with pytest.raises(InputError, match=f"'{injector}' .* look like injectors"):
        read(wide, wide="oil")
    assert sorted(read(wide, wide="oil", ignore=injector).wells) == ["P1", "P2", "P3", "P4"]


def test_water_beside_cumulative_oil_is_doubted_if_it_never_falls(table):
    table = table.assign(water=table["oil"] / 2)
    running = table.assign(**table.groupby("well")[["oil", "water"]].cumsum())
    with pytest.raises(InputError, match="'water' hardly ever falls"):
        read(running, cumulative="oil")
    field = read(running, cumulative=["oil", "water"])
    np.testing.assert_allclose(field.column("water"), field.column("oil") / 2, rtol=1e-4)
