import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kerasforecast as kf
from kerasforecast import limits
from kerasforecast.errors import InputError
from kerasforecast.wells.inputs.links import find_links, link_radius
from kerasforecast.wells.inputs.requests import months_around
from kerasforecast.wells.inputs.split import Split, split_months
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field
from kerasforecast.wells.scoring.baselines import arps, last_value
from kerasforecast.wells.simulator import waterflood

CLEAN = """well,date,oil,water,injection
007,2020-01-01,1000.5,10,0
007,2020-02-01,900,20,0
007,2020-03-01,800,30,0
I1,2020-01-01,0,0,500
I1,2020-02-01,0,0,600
I1,2020-03-01,0,0,700
"""
SMALL = waterflood(3, wells=8, months=14)


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        for name, content in {"production": text, **options}.items():
            if name in ("production", "wells", "connections"):
                (tmp_path / f"{name}.csv").write_text(content, encoding="utf-8")
                options[name] = tmp_path / f"{name}.csv"
        source = options.pop("production")
        return kf.WellForecaster(**options).read(source)

    return read


def series(field, well, column="oil"):
    return field.column(column)[field.wells.index(well)]


def links(field, neighbours=16):
    radius = link_radius(field, neighbours)
    return find_links(field, radius, field.injecting.any(axis=1), field.producing.any(axis=1))


def test_not_reported_differs_from_zero(read):
    field = read(CLEAN.replace("007,2020-02-01,900,20,0\n", "").replace("800", "0"))
    np.testing.assert_array_equal(series(field, "007"), [1000.5, np.nan, 0])


def test_a_spreadsheets_habits_change_nothing(read):
    saved = (
        "Monthly report\n\nWell Name;Year;Month;Oil (m3);WATER;Injection\r\n"
        "I1;2020;3;0;0;700\r\nI1;2020;2;0;0;600\r\n"
        "I1;2020;1;0;0;500\r\n007 ;2020;3;800;30;0\r\n007;2020;2;900;20;0\r\n007;2020;1;1000,5;10;0\r\n"
    )
    assert read(saved).wells == read(CLEAN).wells
    np.testing.assert_array_equal(read(saved).values, read(CLEAN).values)


def test_forecast_dates_follow_the_files_calendar(read):
    ends = CLEAN.replace("01-01", "01-31").replace("02-01", "02-29").replace("03-01", "03-31")
    assert read(ends).stamps([3, 4]).strftime("%m-%d").tolist() == ["04-30", "05-31"]


def test_days_are_summed_and_an_unfinished_month_is_left_out():
    days = pd.date_range("2020-01-01", "2020-03-10")
    table = pd.DataFrame({"well": "A", "date": days, "oil": 2.0, "hours_on": 12.0, "pressure": days.day})
    table.loc[3, "oil"] = -1
    field = kf.WellForecaster().read(table)
    np.testing.assert_array_equal(field.values[0], [[62, 372, 16], [58, 348, 15]])
    assert field.columns.full_day == 24
    assert "Left out 2020-03" in " ".join(field.notes)
    assert "'-1' in column 'oil' on row 3 of the table is negative" in " ".join(field.notes)


def test_blank_rows_do_not_finish_a_month():
    days = pd.date_range("2020-01-01", "2020-04-30")
    table = pd.DataFrame({"well": "A", "date": days, "oil": np.where(days <= "2020-03-10", 2.0, np.nan)})
    field = kf.WellForecaster().read(table)
    np.testing.assert_array_equal(series(field, "A"), [62, 58])
    assert "Left out 2020-03" in " ".join(field.notes)


def test_days_without_rows_are_not_zero_in_the_last_month_either():
    whole = pd.DataFrame({"well": "A", "date": pd.date_range("2020-01-01", "2020-03-31"), "oil": 2.0})
    field = kf.WellForecaster().read(
        pd.concat([whole, whole[:70].assign(well="late"), whole[:63].assign(well="later")])
    )
    np.testing.assert_array_equal(field.column("oil")[:, -1], [62, 62, np.nan])
    assert "not reported in 1 month of 'late'" in field.notes[1] and "1 month of 'later'" in field.notes[2]


@pytest.mark.parametrize("name", ["water_inj", "Injection_m3", "WI Vol (bbl)", "water_injection_volume"])
def test_usual_names_may_end_in_a_unit(read, name):
    columns = read(CLEAN.replace("injection", name).replace("oil", "oil_bbl")).columns
    assert (columns.injection, columns.targets) == (name, ["oil_bbl"])


def test_an_injection_column_that_was_not_found_is_pointed_out(read):
    wells = "well,x,y\n007,0,0\nI1,1,1\n"
    assert "`injection`" in " ".join(read(CLEAN.replace("injection", "qw"), wells=wells).notes)
    assert not read(CLEAN, wells=wells).notes


def test_format_options_reach_the_wells_file_and_the_plan(read, tmp_path):
    wells = 'well,x,y,depth\n007,0,0,"2,500"\nI1,1,1,"2,600"\n'
    field = read(CLEAN, wells=wells, known="injection", decimal=".", day_first=True)
    assert field.locations.static["007"] == [2500]
    (tmp_path / "plan.csv").write_text('well,date,injection\nI1,01/04/2020,"1,500"\n')
    assert read_plan(tmp_path / "plan.csv", field)[1][field.wells.index("I1")] == 1500


def on_stream(full_day):
    table = pd.read_csv(io.StringIO(CLEAN), dtype={"well": str}).assign(days_on=28 * full_day)
    return kf.WellForecaster(known=["injection", "days_on"]).read(table)


def test_a_plan_in_days_for_a_model_in_hours_is_refused():
    plan = pd.DataFrame({"well": ["007", "I1"], "date": "2020-04-01", "injection": [0, 700], "days_on": 30})
    with pytest.raises(InputError, match="in hours"):
        read_plan(plan, on_stream(24))


def test_an_injector_planned_as_shut_in_does_not_carry_on():
    field = on_stream(1)
    plan = pd.DataFrame(
        {"well": ["007", "I1"], "date": "2020-04-01", "injection": [0, np.nan], "days_on": [30, 0]}
    )
    assert read_plan(plan, field)[1][field.wells.index("I1"), 0, 0] == 0


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN + "007,2020-02-01,5,0,0\n", {}, "'007' has two rows for 2020-02-01 .*line 3 .* and line 8"),
        (CLEAN.replace("oil", "Oil (bbl/d)"), {}, "nothing says whether 'water' does"),
        (CLEAN.replace("oil,water", "Oil (net),Oil (gross)"), {}, "could each be the oil"),
        (CLEAN, {"rates": True, "volumes": True}, "not both"),
        (CLEAN, {"dated": "middle"}, "must be start or end"),
        (CLEAN, {"wide": ["oil", "gas"]}, "once for each file"),
        (CLEAN.replace("-01,", "-01T23:00:00Z,"), {}, "timezone"),
        ("date,P1,P2\n2020-01-01,1,2\n2020-02-01,2,3\n", {}, "If each column is a well"),
        (CLEAN + "007,2099-01-01,5,0,0\n", {}, "2099-01-01 of well '007' at line 8"),
        (CLEAN + ",2020-03-01,5,0,0\n", {}, "no well name at line 8"),
        (CLEAN, {"wells": "well,x,y\n007,0,0\n"}, r"'I1' \(line 5 .*no coordinates"),
        (CLEAN, {"wells": "well,x,y\n007,0,0\nI1,,\n"}, r"'I1' \(line 5 .*no coordinates"),
        (CLEAN, {"wells": "well,x,y\n007,0,0\nI1,1,1\n007,2,2\n"}, "differs between line 2 .* line 4"),
        (CLEAN, {"wells": "well,lat,lon\n007,7322079,456665\n"}, "Give degrees"),
        (CLEAN, {"connections": "injector,producer\n007,I1\n"}, "not swapped"),
        (CLEAN, {"target": "oli"}, "oli"),
        (CLEAN, {"known": "water"}, "cannot be known ahead"),
        (CLEAN, {"horizon": 0}, "from 1 to 2,000"),
        (CLEAN.replace("02-01", "01-08").replace("03-01", "01-15"), {}, "7 days apart"),
        (CLEAN.replace("02-01", "04-01").replace("03-01", "07-01"), {}, "91 days apart"),
        (CLEAN.replace("02-01", "06-01").replace("03-01", "12-01"), {"rates": True}, "a row a quarter"),
    ],
)
def test_a_mistake_is_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_declared_placeholder_is_not_a_negative_volume(read):
    assert np.isnan(series(read(CLEAN.replace("900", "-999"), missing="-999"), "007")[1])


@pytest.mark.parametrize("what", ["wells", "months"])
def test_limits(read, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 1)
    with pytest.raises(InputError, match=f"{what}; the limit is 1"):
        read(CLEAN)


def test_degrees_become_metres_across_the_date_line(read):
    field = read(CLEAN, wells="Well,Latitude,Longitude,depth\n007,60,179.99,2500\nI1,60,-179.99,\n")
    np.testing.assert_allclose(links(field).distance, [0.02 * 111_195 / 2], rtol=1e-3)
    assert field.locations.static == {"007": [2500], "I1": [None]}


def test_connections_need_no_coordinates(read):
    field = read(CLEAN, connections="injector,producer,distance\nI1,007,250\nI1,P9,100\n")
    assert links(field).names(field.wells) == [("I1", "007")]
    assert links(field).distance == [250]
    assert "'P9'" in field.notes[-1]


def test_connections_given_to_a_trained_model_are_checked_too(read, tmp_path):
    field = read(CLEAN, connections="injector,producer\nI1,007\n")
    options = WellOptions(connections=pd.DataFrame({"injector": ["007"], "producer": ["I1"]}))
    with pytest.raises(InputError, match="not swapped"):
        reread_field(tmp_path / "production.csv", options, field.columns, field.locations, 1)


@given(st.integers(0, 10_000))
def test_names_and_row_order_do_not_change_the_array(seed):
    rng = np.random.default_rng(seed)
    names = dict(zip(SMALL["wells"]["well"], rng.permutation(list("abcdefgh")), strict=True))
    shuffled = SMALL["production"].replace({"well": names}).sample(frac=1, random_state=seed)
    read = kf.WellForecaster().read
    np.testing.assert_array_equal(read(shuffled).values, read(SMALL["production"]).values)


@given(st.integers(0, 10_000), st.integers(1, 5))
def test_links_are_all_the_pairs_within_the_radius(seed, neighbours):
    points = np.random.default_rng(seed).uniform(0, 1000, (8, 2))
    wells = SMALL["wells"].assign(x=points[:, 0], y=points[:, 1])
    field = kf.WellForecaster(wells=wells).read(SMALL["production"])
    at, radius = dict(zip(wells["well"], points, strict=True)), link_radius(field, neighbours)
    volumes = SMALL["production"].groupby("well")[["injection", "oil"]].sum()
    expected = {
        (source, target)
        for source in volumes.index[volumes["injection"] > 0]
        for target in volumes.index[volumes["oil"] > 0]
        if source != target and np.linalg.norm(at[source] - at[target]) <= radius
    }
    assert expected and set(links(field, neighbours).names(field.wells)) == expected


@given(st.integers(0, 5), st.integers(-8, 0), st.integers(0, 8))
def test_a_window_holds_its_months_and_blanks_beyond_the_data(origin, first, last):
    window = months_around(np.arange(6.0)[None], np.array([origin]), first, last)[0, 0]
    np.testing.assert_array_equal(
        window, [m if 0 <= m < 6 else np.nan for m in range(origin + first, origin + last + 1)]
    )


def test_the_papers_split_and_a_history_that_is_too_short():
    field = kf.WellForecaster().read(waterflood(wells=8)["production"])
    assert split_months(field, "paper", None) == Split(21, 24)
    with pytest.raises(InputError, match="longer history"):
        split_months(field, "default", 25)


def test_baselines_continue_a_harmonic_decline():
    months = pd.date_range("2020-01-01", periods=20, freq="MS")
    oil = 100 / (1 + 0.1 * np.arange(20)) * months.days_in_month.to_numpy()
    field = kf.WellForecaster(horizon=3).read(pd.DataFrame({"well": "A", "date": months, "oil": oil}))
    np.testing.assert_allclose(arps(field, "oil", np.array([16]))[0, 0], oil[17:], rtol=0.02)
    np.testing.assert_allclose(last_value(field, "oil", np.array([16]))[0, 0], oil[16], rtol=1e-6)


def test_the_simulator_has_the_papers_size_and_a_real_fields_troubles():
    tables = waterflood()
    field = kf.WellForecaster().read(tables["production"])
    assert field.values.shape[:2] == (296, 27)
    assert (field.injecting.any(axis=1) & field.producing.any(axis=1)).any(), "conversions"
    assert np.isnan(field.column("oil")[:, 0]).any(), "new wells"
    assert (field.column("days_on") == 0).any(), "shut-ins"
    truth = tables["connectivity"]
    assert abs(truth["distance"].corr(truth["connectivity"], method="spearman")) < 0.5
    assert truth.groupby("injector")["connectivity"].sum().max() < 1


def test_reading_imports_no_tensorflow(tmp_path):
    (tmp_path / "field.csv").write_text(CLEAN)
    code = "import sys, kerasforecast as kf; kf.WellForecaster().read('field.csv')\n"
    code += "sys.exit('tensorflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("name", "options", "total"),
    [
        ("volve.txt", {}, 10_037_088),
        ("volve.xlsx", {"sheet": "Monthly Production Data"}, 10_037_081),
        (
            "volve.xlsx",
            {"sheet": "Daily Production Data"},
            10_037_081,
        ),
    ],
)
def test_volve_as_saved(shared_data, name, options, total):
    folder = shared_data / "as-saved"
    summary = kf.WellForecaster(wells=folder / "volve-wells.csv", **options).read(folder / name).summary()
    assert (summary["wells"], summary["injectors"], round(summary["total"])) == (7, 2, total)
