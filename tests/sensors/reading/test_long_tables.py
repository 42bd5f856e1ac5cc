"""A historian's export, with a row for each tag and time."""

import contextlib
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from kerasforecast.core.records import from_json
from kerasforecast.errors import InputError
from kerasforecast.limits import LIMITS
from kerasforecast.sensors.data import SensorColumns
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import read as reading
from kerasforecast.sensors.reading.future import read_future

seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 2**32 - 1)
START = pd.Timestamp("2024-01-15")


def read(source, like=None, **options):
    if like:
        like = from_json(SensorColumns, json.loads(json.dumps(asdict(like.columns)))), like.clock
    return reading.read(source, SensorOptions(**options), like)


def plant(seed=0, step="h", rows=60):
    values = np.random.default_rng(seed).normal(50, 5, (rows, 2)).round(4)
    times = pd.date_range(START, periods=rows, freq=step)
    return pd.DataFrame({"time": times, "temp": values[:, 0], "flow": values[:, 1]})


def melted(wide, *ids):
    return wide.melt(["time", *ids], var_name="tag").dropna()


def log(tag, minutes, values):
    return pd.DataFrame({"tag": tag, "time": START + pd.to_timedelta(minutes, "min"), "value": values})


@seeded
@given(
    seed=seeds,
    step=st.sampled_from(["s", "7min", "h", "B", "MS"]),
    order=st.sampled_from(["tag", "time", "value"]),
    units=st.booleans(),
)
def test_a_long_table_reads_as_the_wide_one(seed, step, order, units):
    wide = plant(seed, step).assign(mode=np.random.default_rng(seed).choice(["Auto", "Manual"], 60))
    wide.loc[np.random.default_rng(seed).integers(1, 59, 4), "flow"] = np.nan
    wide["lab"] = wide["temp"][::8]
    options = {"target": "lab"}
    if units:
        wide, options["series"] = pd.concat([wide.assign(unit="a"), wide[9:].assign(unit="b")]), "unit"
    long = melted(wide, *["unit"] * units).sort_values(order, key=lambda cells: cells.astype(str))
    expected, got = read(wide, **options), read(long, **options)
    assert_frame_equal(got.frame, expected.frame, check_like=True)
    assert (list(got.times), got.clock) == (list(expected.times), expected.clock)
    for later, trained in ((long, expected), (wide, got), (long, got)):
        assert_frame_equal(read(later, trained, **options).frame, expected.frame, check_like=True)


def own_times(seed):
    rng = np.random.default_rng(seed)
    return pd.concat(
        log(tag, np.unique(rng.integers(0, 36_000, count)) / 60, 0.0).assign(
            value=lambda t: rng.random(len(t))
        )
        for tag, count in (("temp", 600), ("flow", 300), ("valve", 12))
    )


@seeded
@given(seed=seeds)
def test_each_row_has_the_latest_value_of_tags_logged_on_change(seed):
    long = own_times(seed)
    readings = read(long.sample(frac=1, random_state=0), target="temp")
    assert readings.clock.seconds == 60 and len(set(np.diff(readings.times))) == 1
    for tag, rows in long.groupby("tag"):
        assert_array_equal(readings.frame[tag], rows.set_index("time")["value"].asof(readings.times))


@seeded
@given(seed=seeds, cut=st.integers(200, 500), resample=st.sampled_from([None, "15min"]))
def test_cutting_a_log_short_changes_no_earlier_row(seed, cut, resample):
    long = pd.concat(
        [own_times(seed), log("valve", [0], 0.5), log("level", np.arange(120) * 5.0 + 0.3, range(120))]
    )
    long, end = long.drop_duplicates(["tag", "time"]), START + pd.Timedelta(minutes=cut)
    whole = read(long, target="temp", resample=resample)
    part = read(long[long["time"] <= end], whole, resample=resample)
    count = (part.times < end - pd.Timedelta("15min")).sum()
    assert_frame_equal(part.frame[:count], whole.frame[:count])


def test_tags_with_periods_of_their_own():
    fast, slow = np.arange(60), np.arange(0, 60, 5)
    long = pd.concat([log("a", fast + 0.2, fast), log("b", fast + 0.7, fast), log("c", slow + 0.5, slow)])
    readings = read(long[long["value"] != 20])
    assert list(readings.times) == list(START + pd.to_timedelta(fast + 1, "min"))
    assert_array_equal(readings.frame["a"], np.where(fast == 20, np.nan, fast))
    assert_array_equal(readings.frame["c"], np.where(fast // 5 == 4, np.nan, fast // 5 * 5))
    assert read(long, target="c").frame["c"].dropna().tolist() == slow.tolist()


def test_a_scanned_tag_that_is_logged_only_when_it_moves():
    wide = plant(rows=300)
    wide["flow"] = np.random.default_rng(0).choice([-1, 0, 1], 300, p=[0.4, 0.2, 0.4]).cumsum() + 50.0
    long = melted(wide.assign(flow=wide["flow"].where(wide["flow"].diff() != 0)))
    assert_frame_equal(read(long).frame, read(wide).frame)


def test_resampling_weighs_a_value_by_how_long_it_stood():
    long = log("valve", [0, 45, 46, 47, 130, 180], [0, 60, 120, 60, 0, 6])
    assert_allclose(read(long, target="valve", resample="1h").frame["valve"], [0, 17, 60, 9.1])


def test_nothing_stands_through_a_bad_value_or_a_silent_log():
    minutes = np.r_[np.arange(30), np.arange(30) + 500]
    valve = log("valve", [0, 3, 10, 12, 19, 21], [1, "I/O Timeout", 2, -9999, 3, 4]).assign(quality="Good")
    valve.loc[4, "quality"] = "Bad - Comm Failure"
    readings = read(pd.concat([log("temp", minutes, minutes), valve]))
    expected = np.repeat([1, np.nan, 2, np.nan, 4], [3, 7, 2, 9, 39])
    assert_array_equal(readings.frame["valve"], expected)
    assert np.bincount(readings.stretch).tolist() == [30, 30]


EXPORTS = {
    "PI": ("tag,time,value,status,questionable", "{tag},{t:%d-%b-%y %H:%M:%S},{v},{q},False", "0", "-246"),
    "PI Web API": ("Name,Timestamp,Value,Good,Substituted", "{tag},{t:%FT%T},{v},{q},False", "True", "False"),
    "Wonderware": (
        "DateTime,TagName,Value,vValue,Quality,QualityDetail,OPCQuality",
        "{t:%F %T}.0000000,{tag},{v},{v},0,192,{q}",
        "192",
        "24",
    ),
    "Ignition": (
        "tagpath,intvalue,floatvalue,stringvalue,dataintegrity,t_stamp",
        "{tag},NULL,{v},NULL,{q},{ms}",
        "192",
        "500",
    ),
    "OPC UA": ("NodeId,SourceTimestamp,Value,StatusCode", "{tag},{t:%FT%T},{v},{q}", "0", "2150694912"),
    "WinCC": (
        '"VarName";"TimeString";"VarValue";"Validity";"Time_ms"',
        '"{tag}";"{t:%d.%m.%Y %T}";{comma};{q};{ms}',
        "1",
        "0",
    ),
    "InfluxDB": (
        "#group,false,false,true,false,false,true,true\n"
        "#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,double,string,string\n"
        "#default,_result,,,,,,\n"
        ",result,table,_start,_time,_value,_field,_measurement",
        ",,0,2024-01-01T00:00:00Z,{t:%FT%T}Z,{q},{tag},boiler",
        "{v}",
        "",
    ),
    "Home Assistant": ("entity_id,state,last_changed", "{tag},{q},{t:%FT%T}.000Z", "{v}", "unavailable"),
}


@pytest.mark.parametrize("historian", EXPORTS)
def test_historians_exports_need_no_options(tmp_path, historian):
    header, line, good, bad = EXPORTS[historian]
    wide = plant()
    lines = [
        line.replace("{q}", bad if row == 7 else good).format(
            tag=tag, t=t, v=v, comma=str(v).replace(".", ","), ms=t.value // 10**6
        )
        for row, (t, tag, v) in enumerate(melted(wide).itertuples(index=False))
    ]
    (tmp_path / "export.csv").write_text("\n".join([header, *lines, ""]))
    wide.loc[7, "temp"] = np.nan
    for options in ({}, {"target": "temp"}):
        readings = read(tmp_path / "export.csv", **options)
        assert_frame_equal(readings.frame, wide[["temp", "flow"]])
        assert list(readings.times.tz_localize(None)) == list(wide["time"])


@pytest.mark.parametrize("rows", [20, 300])
def test_an_influxdb_export_of_several_tables(tmp_path, rows):
    wide, (header, line, *_) = plant(rows=rows), EXPORTS["InfluxDB"]
    tables = [
        [header, *(line.format(t=t, q=v, tag=tag) for t, v in wide[["time", tag]].to_numpy()), ""]
        for tag in ("temp", "flow")
    ]
    (tmp_path / "export.csv").write_text("\n".join(tables[0] + tables[1]))
    assert_frame_equal(read(tmp_path / "export.csv").frame, wide[["temp", "flow"]])


def test_rare_tags_between_the_scans():
    scans = log("temp", np.arange(200), np.arange(200))
    lab = log("lab", [3.5, 40.2, 47, 150.9], [7.1, 7.4, 6.8, 7.0])
    setpoint = log("setpoint", [-90_000, 30, 60], [1, 2, 3])
    readings = read(pd.concat([scans, lab, setpoint]), target="lab")
    assert list(readings.times) == list(scans["time"])
    assert readings.frame["lab"].dropna().to_dict() == {4: 7.1, 41: 7.4, 47: 6.8, 151: 7.0}
    assert readings.frame["setpoint"].tolist() == [1] * 30 + [2] * 30 + [3] * 140


def test_quality_codes_are_remembered_or_asked_about():
    long = melted(plant())
    trained = read(long.assign(quality=192))
    assert read(long.assign(quality=0), trained).frame.isna().all(axis=None)
    unclear = long.assign(status=[1, 1, 2] * 40)
    with pytest.raises(InputError, match="'status' has the codes '1' and '2'"):
        read(unclear)
    assert read(unclear, missing="status=1").frame.isna().sum().sum() == 80
    assert read(unclear, ignore="status").frame.notna().all(axis=None)


def test_columns_with_other_headings(tmp_path):
    wide = plant()
    long = melted(wide).set_axis(["when", "what", "how much"], axis=1)
    expected = wide[["temp", "flow"]]
    assert_frame_equal(read(long, target="temp").frame, expected)
    with pytest.raises(InputError, match="Name the column of their values"):
        read(long.assign(row=range(120)), tag="what")
    assert_frame_equal(read(long.assign(row=range(120)), tag="what", value="how much").frame, expected)
    assert list(read(long, tag="what", ignore="temp").frame) == ["flow"]
    for tag in expected:
        wide[["time", tag]].set_axis(["time", "value"], axis=1).to_csv(tmp_path / f"{tag}.csv", index=False)
    assert_frame_equal(read([tmp_path / "temp.csv", tmp_path / "flow.csv"], tag="file").frame, expected)


def test_tags_can_still_be_series_but_are_never_averaged_together():
    long = melted(plant())
    assert read(long, series="tag", target="value").series_names == ["flow", "temp"]
    with pytest.raises(InputError, match="values of different tags"):
        read(long, target="value", resample="2h")
    with pytest.raises(InputError, match="no column 'tmep'.*Did you mean .*'temp'"):
        read(long, target="tmep")


def test_a_tag_of_two_machines_is_not_mixed():
    long = pd.concat([melted(plant(seed)).assign(host=host) for seed, host in enumerate("ab")])
    with pytest.raises(InputError, match="repeat a tag and time.*'host'"):
        read(long)
    assert list(read(long, tag=["host", "tag"]).frame) == ["a.temp", "a.flow", "b.temp", "b.flow"]


def test_a_later_log_needs_every_tag():
    long = melted(plant())
    with pytest.raises(InputError, match="needs the tags 'flow'"):
        read(long[:60], read(long))


def test_a_table_too_large_to_make_is_refused(monkeypatch):
    monkeypatch.setitem(LIMITS, "cells", 4000)
    long = pd.concat([own_times(0), *(log(f"valve {i}", [i], 1.0) for i in range(9))])
    with pytest.raises(InputError, match="With a row every minute, which `resample` changes"):
        read(long)


@pytest.mark.parametrize(("resample", "expected"), [(None, [3, 3, 5, 5]), ("2min", [3, 4.5, 5, 5])])
def test_a_plan_may_give_only_its_changes(resample, expected):
    history = pd.concat([log("temp", np.arange(61), np.arange(61)), log("plan", [0, 7.5, 40], [1, 2, 3])])
    options = SensorOptions(target="temp", known="plan", resample=resample)
    readings = reading.read(history, options)
    times, plan = readings.clock.after(readings.times[-1:], 4), log("plan", [40, 62.51], [3, 5])
    assert_allclose(read_future(plan, options, readings, times, [0] * 4)["plan"], expected)
    with pytest.raises(InputError, match="disagree"):
        read_future(pd.concat([plan, plan.assign(value=9)]), options, readings, times, [0] * 4)
    assert read(pd.concat([history, plan[1:]]), readings, resample=resample).frame["temp"][-2:].isna().all()


def test_a_plan_that_was_logged_at_every_step_must_cover_the_horizon():
    long, options = melted(plant()), SensorOptions(target="temp", known="flow")
    readings = reading.read(melted(plant()[:50]), options)
    times = readings.clock.after(readings.times[-1:], 4)
    assert read_future(long, options, readings, times, [0] * 4)["flow"].tolist() == list(
        plant()["flow"][50:54]
    )
    with pytest.raises(InputError, match="no row for 2024-01-17 04:00:00"):
        read_future(long[:112], options, readings, times, [0] * 4)


ENTRIES = st.tuples(
    st.sampled_from(["temp", "temp", "flow", ""]),
    st.one_of(st.integers(0, 12), st.floats(0, 3000), st.just(np.nan)),
    st.sampled_from(["1", "2.5", "-9999", "On", "Bad", ""]),
    st.sampled_from("ab"),
)


@settings(seeded, max_examples=150)
@given(
    entries=st.lists(ENTRIES, min_size=1, max_size=14),
    resample=st.sampled_from([None, "5min", "1month"]),
    series=st.sampled_from([None, "unit"]),
)
def test_any_log_is_read_or_refused_but_never_crashes(entries, resample, series):
    tags, minutes, values, units = map(list, zip(*entries, strict=True))
    long = log(tags, np.round(minutes, 2), values).assign(unit=units)
    options = {"tag": "tag", "target": "temp", "resample": resample, "series": series}
    history = melted(plant(step="min")).assign(unit="a")
    for like in (None, read(history, **options) if resample != "1month" else None):
        with contextlib.suppress(InputError):
            readings = read(long, like, **options)
            assert len(readings.frame) == len(readings.times) == len(readings.stretch) > 0


@pytest.mark.parametrize(
    ("heading", "good", "bad"),
    [
        ("State", "Good", "Bad Input"),
        ("Flag", "", "BAD"),
        ("StatusCode", "0x00000000", "0x80310000"),
        ("Qualität", "Gut", "Schlecht"),
        ("PercentGood", 100, 0),
    ],
)
def test_quality_is_known_by_its_heading_or_its_words(heading, good, bad):
    long = melted(plant()).assign(**{heading: [bad if row == 7 else good for row in range(120)]})
    assert np.argwhere(read(long, target="temp").frame.isna()).tolist() == [[7, 0]]


def test_a_loggers_own_events_and_a_stray_stamp_are_left_out():
    long = melted(plant()).astype({"time": str})
    events = pd.DataFrame({"tag": ["$RT_OFF$", "$RT_COUNT$"], "time": [str(START), "121"], "value": 0})
    readings = read(pd.concat([long, events]), target="temp")
    assert_frame_equal(readings.frame, read(long, target="temp").frame)
    assert "'121' in column 'time'" in " ".join(readings.notes.unusual)


@pytest.mark.parametrize("code", [-1, -200, -9999])
def test_a_sensor_that_is_dead_all_through_a_short_later_file_is_missing(code):
    later = read(plant()[-5:].assign(flow=code), like=read(plant(), target="temp"))
    assert later.frame["flow"].isna().all()


def test_tags_side_by_side_with_their_own_times_or_in_files_named_for_them(tmp_path):
    logs = {
        "temp": log("temp", range(0, 600, 10), np.arange(60.0)),
        "valve": log("valve", [0, 95, 312], [1, 5, 3]),
    }
    long = read(pd.concat(logs.values()), target="temp")
    pairs = pd.concat(
        [each[["time", "value"]].set_axis(["Time", tag], axis=1) for tag, each in logs.items()], axis=1
    )
    pairs.to_csv(tmp_path / "pairs.csv", index=False)
    for tag, each in logs.items():
        each[["time", "value"]].to_csv(tmp_path / f"{tag}.csv", index=False)
    for source in (tmp_path / "pairs.csv", [tmp_path / f"{tag}.csv" for tag in logs]):
        first = read(source, target="temp")
        assert_frame_equal(first.frame, long.frame)
        assert_frame_equal(read(source, like=first, target="temp").frame, long.frame)


@pytest.mark.parametrize(
    ("tag", "judge", "good", "bad"),
    [
        ("flow", "flow quality", "Good", "Bad"),
        ("flow.Value", "flow.Status", "Good", "Uncertain"),
        ("flow", "flow_Q", 192, 0),
        ("flow", "Flow (quality)", 192, 24),
    ],
)
def test_a_tags_own_column_of_quality_blanks_it(tag, judge, good, bad):
    flow = 50 + np.sin(np.arange(40))
    is_bad = np.isin(np.arange(40), [7, 8, 30])
    table = pd.DataFrame({"y": flow**2, tag: np.where(is_bad, 0, flow), judge: np.where(is_bad, bad, good)})
    trained = read(table, target="y")
    assert trained.columns.past == [tag]
    for data in (trained, read(table, like=trained)):
        assert_array_equal(data.frame[tag], np.where(is_bad, np.nan, flow))
    assert read(table[7:9], like=trained).frame[tag].isna().all()
    assert not read(table.drop(columns=judge), like=trained).frame[tag].isna().any()
    assert not read(table, target="y", ignore=judge).frame[tag].isna().any()


@pytest.mark.parametrize("values", [["on", "off", "fault", "on"] * 10, np.arange(170.0, 210)])
def test_a_state_or_a_measured_quality_stays_an_input(values):
    table = pd.DataFrame({"y": np.sin(np.arange(40)), "pump": np.cos(np.arange(40)), "pump status": values})
    data = read(table, target="y")
    assert data.columns.past == ["pump", "pump status"] and not data.frame["pump"].isna().any()
