"""What a column holds: by its heading, by an option, or by its numbers."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.errors import InputError
from kerasforecast.wells.data import CALENDAR_RATE, CUMULATIVE, STREAM_RATE, VOLUME, Conventions, conversion
from kerasforecast.wells.reading.layouts.headings import RATE, read_heading
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field

MONTHS = pd.date_range("2020-01-01", periods=24, freq="MS")
DAYS = MONTHS.days_in_month.to_numpy()
RATES = 100 * np.exp(-0.02 * np.arange(24))


def read(dates=MONTHS, options=None, **columns):
    return kf.WellForecaster(**options or {}).read(pd.DataFrame({"well": "A", "date": dates, **columns}))


def read_later(field, options=None, **columns):
    table = pd.DataFrame({"well": "A", "date": MONTHS, **columns})
    return reread_field(
        table, kf.WellForecaster(**options or {})._options(), field.columns, field.locations, 1
    )


@pytest.mark.parametrize(
    ("heading", "part", "kind", "unit"),
    [
        ("OilProduction", "oil", None, None),
        ("oilm3", "oil", None, None),
        ("BORE_WAT_VOL", "water", VOLUME, None),
        ("Monthly Gas (10³m³)", "gas", VOLUME, "e3 m3"),
        ("Oil rate (bbl/month)", "oil", VOLUME, "bbl"),
        ("oil_sm3_d", "oil", RATE, "sm3"),
        ("BWPD", "water", RATE, "bbl"),
        ("Gas_MSCFD", "gas", RATE, "MSCF"),
        ("Oil.CalDay", "oil", CALENDAR_RATE, None),
        ("Producing Day Avg Oil bbl", "oil", STREAM_RATE, "bbl"),
        ("Water Inj. (cum)", "injection", CUMULATIVE, None),
        ("WWIR (SM3/DAY)", "injection", CALENDAR_RATE, "SM3"),
        ("WOPT", "oil", CUMULATIVE, None),
        ("DaysProducing", "days_on", None, "day"),
        ("Uptime (hrs)", "days_on", None, "hour"),
    ],
)
def test_what_a_heading_says(heading, part, kind, unit):
    said = read_heading(heading)
    assert (said.part, said.kind, said.unit) == (part, kind, unit)


@pytest.mark.parametrize(
    "heading",
    [
        "Oil ($/bbl)",
        "Water (%)",
        "Gas (scf/stb)",
        "Oil sold",
        "Gas injection",
        "Gas lift",
        "FOPR",
        "Days off",
    ],
)
def test_headings_that_play_no_part(heading):
    assert read_heading(heading).part is None


@pytest.mark.parametrize(
    ("unit", "other", "factor"),
    [
        ("Sm3", "STB", 6.2898),
        ("Mbbl", "bbl", 1e3),
        ("MMscf", "Mcf", 1e3),
        ("MSm3", "e3 m3", 1e3),
        ("Mill Sm3", "m3", 1e6),
    ],
)
def test_units_convert(unit, other, factor):
    assert conversion(unit, other) == pytest.approx(factor, rel=1e-4)


def test_a_field_of_rates_says_its_unit_and_totals_volumes():
    field = read(**{"Oil (m3/h)": RATES / 24})
    assert field.summary()["total"] == pytest.approx(RATES @ DAYS)
    assert (field.summary()["unit"], field.columns.gave_rates) == ("m3/month", True)


def test_the_monthly_column_is_chosen_before_its_running_total_and_its_rate():
    field = read(**{"Oil (cum)": (RATES * DAYS).cumsum(), "Oil rate": RATES, "Oil": RATES * DAYS})
    assert field.columns.inputs == ["Oil", "Oil rate"]


def test_a_running_total_under_a_plain_heading_is_questioned():
    running = 1e6 + (RATES * DAYS).cumsum()
    with pytest.raises(InputError, match="running total"):
        read(oil=running)
    volumes = read(oil=running, options={"cumulative": "oil"}).column("oil")[0]
    np.testing.assert_allclose(volumes, [np.nan, *(RATES * DAYS)[1:]], rtol=1e-6)
    assert read(oil=RATES[::-1]).columns.kind("oil") == VOLUME, "a growing well"


@pytest.mark.parametrize(
    ("values", "injection"), [(0.5, None), ([75] * 12 + [50] * 12, None), (RATES / 2, "WI")]
)
def test_wi_may_be_a_working_interest(values, injection):
    field = read(oil=RATES, WI=values)
    assert (field.columns.injection, "WI" in field.columns.inputs) == (injection, bool(injection))


def test_two_columns_that_name_different_wells_are_questioned():
    with pytest.raises(InputError, match="'well' and 'API' could each name the wells"):
        read(oil=RATES, API=[4200000001, 4200000002] * 12)
    assert read(oil=RATES, API=np.linspace(30, 31, 24).round(1)).wells == ["A"], "the oil's gravity"


def test_rates_whose_basis_does_not_show_need_an_option():
    columns = {"oil rate": RATES, "days on": DAYS / 2}
    with pytest.raises(InputError, match="per_day"):
        read(**columns)
    for basis, days in (("calendar", DAYS), ("stream", DAYS / 2)):
        field = read(**columns, options={"per_day": basis})
        np.testing.assert_allclose(field.column("oil rate")[0], RATES * days, rtol=1e-6)
    assert field.usual_uptime(23) == pytest.approx([0.5])


def test_steps_need_an_option_and_are_shared_out_by_days():
    weeks = pd.date_range("2020-01-01", periods=10, freq="7D")
    with pytest.raises(InputError, match="`rates` or `volumes`"):
        read(weeks, oil=70.0)
    values = 70.0 * np.arange(1, 11)
    by_day = np.repeat(values / 7, 7)
    for options, scale in (({"volumes": True}, 1), ({"rates": True}, 7)):
        field = read(weeks, options, oil=values)
        np.testing.assert_allclose(field.column("oil")[0], scale * np.add.reduceat(by_day, [0, 31, 60])[:2])
    closing = read(weeks + pd.Timedelta(days=7), {"rates": True, "dated": "end"}, oil=values)
    np.testing.assert_array_equal(closing.values, field.values)


def test_an_option_overrules_a_heading_in_later_files_too():
    field = read(options={"volumes": True}, **{"oil rate": RATES})
    later = read_later(field, {"volumes": True}, **{"oil rate": RATES})
    np.testing.assert_allclose([field.values[0, :, 0], later.values[0, :, 0]], [RATES, RATES], rtol=1e-6)


def test_a_later_file_may_give_volumes_for_rates_but_no_other_unit():
    field = read(**{"Oil (bbl/d)": RATES})
    np.testing.assert_allclose(
        read_later(field, **{"Oil (stb)": RATES * DAYS}).values, field.values, rtol=1e-6
    )
    with pytest.raises(InputError, match="is in m3, but .* was in bbl"):
        read_later(field, **{"Oil (m3/d)": RATES})


def test_a_model_from_before_rates_were_read_gets_its_numbers_as_it_did():
    field = read(**{"Oil (bbl/d)": RATES})
    object.__setattr__(field.columns, "conventions", Conventions())
    np.testing.assert_allclose(read_later(field, **{"Oil (bbl/d)": RATES}).values[0, :, 0], RATES, rtol=1e-6)


def test_a_plan_that_could_be_rates_or_volumes_is_questioned():
    field = read(options={"known": "injection"}, WOPR=RATES, WWIR=100.0)
    plan = pd.DataFrame({"well": "A", "date": ["2022-01-01"], "injection": 100.0})
    with pytest.raises(InputError, match="Call it 'injection rate'"):
        read_plan(plan, field)
    with pytest.warns(kf.DataWarning, match="Read 'injection rate' .* as 'WWIR'"):
        assert read_plan(plan.rename(columns={"injection": "injection rate"}), field)[1] == 3100


def test_a_simulators_short_first_steps_stay_in_their_month():
    dates = pd.to_datetime(["2020-01-02", "2020-01-03", "2020-01-13"]).append(MONTHS[1:])
    field = read(dates, WOPR=10.0)
    assert str(field.months[0]) == "2020-01"
    np.testing.assert_allclose(field.column("WOPR")[0], 10 * DAYS[:-1])


@pytest.mark.parametrize(("heading", "whole"), [("Uptime", 1), ("On stream (%)", 100)])
def test_a_share_of_time_on_stream_turns_such_rates_into_volumes(heading, whole):
    share = np.resize([1, 0.5, 0.9, 0.3], 24)
    for rates in (RATES, RATES * share):  # per day on stream, and per calendar day
        field = read(**{"Oil rate": rates, heading: share * whole})
        np.testing.assert_allclose(field.column("Oil rate")[0], RATES * share * DAYS, rtol=1e-6)


def test_a_column_of_units_says_what_the_fluids_hold():
    field = read(oil=RATES, UOM="bbl/d")
    assert (field.summary()["unit"], field.summary()["total"]) == ("bbl/month", pytest.approx(RATES @ DAYS))
    assert read(oil=RATES, unit="North").columns.kind("oil") == VOLUME
    with pytest.raises(InputError, match="'oil' in 'bbl' and 'm3'"):
        read(oil=RATES, unit=["bbl"] * 12 + ["m3"] * 12)


def test_a_title_that_speaks_of_rates_raises_the_question(tmp_path):
    rows = "".join(f"A,2020-{month:02}-01,{100 - month}\n" for month in range(1, 13))
    (path := tmp_path / "field.csv").write_text(f"Production in bbl/d\n\nwell,date,oil\n{rows}")
    with pytest.raises(InputError, match="speaks of rates.*`rates`"):
        kf.WellForecaster().read(path)
    assert kf.WellForecaster(rates=True).read(path).column("oil")[0, 0] == 99 * 31
