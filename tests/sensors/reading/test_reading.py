"""From a plant's table to readings on a regular grid."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.limits import LIMITS
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import read as reading
from kerasforecast.sensors.reading.future import read_future

NAN = np.nan


def plant(times=60, **columns):
    if isinstance(times, int):
        times = pd.date_range("2024-01-15", periods=times, freq="h")
    return pd.DataFrame({"time": times, "y": np.arange(len(times), dtype=float), **columns})


def read(source, like=None, **options):
    return reading.read(source, SensorOptions(**options), like and (like.columns, like.clock))


def noted(readings, text):
    return any(text in note for note in readings.notes)


def test_roles():
    table = plant(u=1.5, plan=2.0, size=3, mode=["a", "b"] * 30, code=[1, 2] * 30, skip=0, nothing=NAN)
    table = table.assign(id=range(60), remark=[f"note {i}" for i in range(60)], serviced="2020-01-01")
    readings = read(
        table, target="Y", known="plan", static="size", categorical="code", ignore="skip", horizon=3
    )
    columns = readings.columns
    assert (columns.targets, columns.past, columns.known) == (["y"], ["u", "mode", "code"], ["plan"])
    assert (columns.static, columns.categorical, columns.time) == (["size"], ["mode", "code"], ["time"])
    assert list(readings.frame["code"].cat.categories) == ["1", "2"]
    assert all(noted(readings, f"Left out '{name}'") for name in ("id", "remark", "serviced", "nothing"))
    assert noted(readings, "Constant throughout: 'u'")
    assert readings.steps == [1, 2, 3]
    assert (
        json.loads(json.dumps([asdict(columns), asdict(readings.clock), readings.summary()]))[2]["rows"] == 60
    )


def test_staged_columns_are_the_targets_unless_one_is_named():
    table = plant(a=1.0, b=2.0)
    readings = read(table, stage=["y, a", ["b"]], delay=5)
    assert (readings.columns.stages, readings.columns.targets) == ([["y", "a"], ["b"]], ["y", "a", "b"])
    assert (readings.horizon, readings.steps) == (5, [5])
    assert read(table, stage=["y,a", "b"], target="b").columns.past == ["y", "a"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "yy"}, "no column 'yy'.*Did you mean 'y'"),
        ({"target": "mode"}, "holds text"),
        ({"target": "y", "known": "y"}, "both a target and known ahead"),
        ({"target": "y", "valid": "y=-9:-1"}, "No reading of 'y' is left"),
        ({"static": "y"}, "'y' is not static"),
        ({"stage": ["y", "y"]}, "two stages"),
        ({"horizon": -1}, "`horizon` must be"),
        ({"lab_delay": 2}, "is for a soft sensor"),
        ({"validation_size": 0}, "`validation_size` must be"),
        ({"horizon": 2.5}, "`horizon` must be"),
        ({"horizon": 10**9}, "from 0 to 2,000"),
        ({"lookback": 10**9}, "from 1 to 10,000"),
        ({"horizon": 3, "delay": 4}, "not both"),
        ({"valid": "y=5"}, "COL=LOW:HIGH"),
        ({"valid": "y=5:1"}, "lower bound first"),
        ({"resample": "often"}, "`resample` takes"),
        ({"resample": "1min"}, "has fewer"),
        ({"time": "mode"}, "'a' in column 'mode'"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(InputError, match=message):
        read(plant(mode=["a", "b"] * 30), **options)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
@pytest.mark.parametrize("step", ["100ms", "15min", "h", "D", "B", "W", "28D", "MS", "ME", "QE", "YS"])
def test_forecasts_continue_the_users_calendar(step, zone):
    calendar = pd.date_range("2024-03-09", periods=45, freq=step, tz=zone)
    readings = read(plant(calendar[:40].delete([7, 8])))
    assert list(readings.times) == list(calendar[:40])
    assert np.flatnonzero(readings.frame["y"].isna()).tolist() == [7, 8]
    assert list(readings.clock.after(readings.times[-1:], 5)) == list(calendar[40:])
    assert read(plant(calendar[40:42]), readings).clock == readings.clock


def days_of_months(days):
    months = pd.date_range("2023-01-01 06:00", periods=15, freq="MS")
    return pd.DatetimeIndex(
        [month.replace(day=min(day, month.days_in_month)) for month in months for day in days]
    )


@pytest.mark.parametrize(
    "days", [(1, 15), (1, 16), (15, 31), (15, 30), (5, 20), (10, 20, 31), (1, 8, 15, 22)]
)
def test_forecasts_keep_to_the_same_days_of_each_month(days):
    calendar = days_of_months(days)
    table = plant(calendar, plan=np.arange(len(calendar)))
    readings = read(table[:-5].drop([7, 8]), known="plan")
    assert list(readings.times) == list(calendar[:-5])
    assert list(readings.clock.after(readings.times[-1:], 5)) == list(calendar[-5:])
    assert Clock(**json.loads(json.dumps(asdict(readings.clock)))) == readings.clock
    assert read(table[-4:], readings).clock == readings.clock
    future = read_future(table, SensorOptions(), readings, calendar[-2:], [0, 0])
    assert future["plan"].tolist() == table["plan"][-2:].tolist()


def test_twice_a_month_is_not_every_two_weeks():
    fortnightly = plant(pd.date_range("2024-01-01", periods=30, freq="14D"))
    assert read(fortnightly).clock == Clock("fixed", 14 * 86_400)
    trained = read(plant(days_of_months((1, 15))))
    for other in (fortnightly, plant(days_of_months((1,))), plant(days_of_months((1, 16)))):
        with pytest.raises(
            InputError, match="trained on readings on the first day and day 15 of every month"
        ):
            read(other, trained)


def test_jitter_and_drift_make_one_regular_series():
    start, rng = pd.Timestamp("2024-01-01"), np.random.default_rng(0)
    drifting = read(plant(start + pd.to_timedelta(np.floor(np.arange(300) * 43.2), "s")))
    assert (len(drifting.frame), drifting.clock.seconds) == (300, 43)
    shaky = read(plant(start + pd.to_timedelta(np.arange(300) * 60 + rng.integers(-9, 10, 300), "s")))
    assert shaky.frame["y"].tolist() == list(range(300))
    assert shaky.clock.after(shaky.times[-1:], 1)[0] == start + pd.Timedelta(minutes=300)


def test_uneven_times_need_resampling():
    seconds = np.random.default_rng(0).exponential(60, 200).cumsum()
    table = plant(pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s"))
    with pytest.raises(InputError, match="not evenly spaced.*`resample='2min'`"):
        read(table)
    assert read(table, resample="2min").clock.seconds == 120


def test_a_resampled_row_holds_nothing_later_than_its_stamp():
    table = plant(pd.date_range("2024-01-01", periods=7, freq="20min"), mode=list("aabbbba"))
    readings = read(table, resample="1h")
    assert list(readings.times.hour) == [0, 1, 2]
    assert readings.frame.to_dict("list") == {"y": [0, 2, 5], "mode": ["a", "b", "a"]}
    monthly = read(plant(pd.date_range("2024-01-02", "2024-02-29")), resample="1month")
    assert (list(monthly.times.month), monthly.frame["y"].tolist()) == ([2, 3], [14.5, 44])


@pytest.mark.parametrize("start", ["2024-03-30", "2024-10-26"])
@pytest.mark.parametrize("step", ["1h", "2h", "1D"])
def test_resampling_through_a_clock_change(start, step):
    times = pd.date_range(start, periods=200, freq="30min", tz="Europe/Oslo")
    readings = read(plant(times), resample=step)
    assert (readings.clock.after(readings.times[:-1], 1) == readings.times[1:]).all()
    ends = np.searchsorted(times, readings.times, side="right")
    means = [part.mean() for part in np.split(np.arange(200), ends[:-1])]
    if readings.times[-1] - times[-1] > pd.Timedelta("30min"):
        means[-1] = np.nan  # that period is not over
    np.testing.assert_array_equal(readings.frame["y"], means)


def test_a_note_on_many_columns_is_cut_short():
    notes = read(plant(**{f"tag{i}": ["Bad", *range(59)] for i in range(40)})).notes
    assert len(notes) == 5 and notes[-1].endswith("and 31 more.")


def test_a_lab_value_between_steps_joins_the_next_one():
    lab = pd.DataFrame({"time": [pd.Timestamp("2024-01-15 05:10")], "lab": [7.0]})
    readings = read(pd.concat([plant(), lab]))
    assert readings.frame["y"].tolist() == list(range(60))
    assert list(readings.times[readings.frame["lab"] == 7]) == [pd.Timestamp("2024-01-15 06:00")]


def test_short_gaps_are_blank_rows_and_long_ones_start_a_stretch():
    table = plant(200)
    table.loc[120:149, "y"] = table.loc[170:, "y"] = NAN
    readings = read(table.drop([*range(10, 34), *range(60, 85)]))
    assert np.bincount(readings.stretch).tolist() == [60, 35, 50]
    assert readings.frame["y"].isna().sum() == 24 + 30
    assert readings.summary()["rows"] == 151


def test_a_stray_stamp_is_dropped_and_named():
    table = plant(pd.date_range("2024-01-01", periods=60, freq="s"))
    table.loc[30, "time"] = pd.Timestamp("2099-01-01")
    readings = read(table)
    assert (len(readings.frame), readings.times[-1].year) == (60, 2024)
    assert noted(readings, "2099-01-01 00:00:00 on row 30")


def test_filling_gaps_keeps_to_the_limit(monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 50)
    with pytest.raises(InputError, match="gaps filled.*limit"):
        read(plant().drop(range(10, 30)))


def test_midnight_rows_dated_the_day_before():
    clean = plant(pd.date_range("2024-01-15 01:00", periods=72, freq="h"))
    saved = clean.assign(
        time=clean["time"].mask(clean["time"].dt.hour == 0, clean["time"] - pd.Timedelta(days=1))
    )
    for table in (saved, saved[::-1]):
        assert read(table).fingerprint() == read(clean).fingerprint()


def test_repeated_stamps():
    table = plant()
    assert read(pd.concat([table, table[20:]])).fingerprint() == read(table).fingerprint()
    readings = read(pd.concat([table, table[5:6].assign(y=99.0)]))
    assert readings.frame["y"][5] == 5 and noted(readings, "1 repeated stamp")
    with pytest.raises(InputError, match="`series='line'`"):
        read(pd.concat([table.assign(line="a"), table.assign(line="b", y=-1.0)]))


def test_local_stamps_through_a_clock_change():
    true = pd.date_range("2024-10-26", periods=60, freq="h", tz="Europe/Oslo")
    table = plant(true.tz_localize(None))
    assert read(table).times.is_unique and noted(read(table), "`timezone`")
    both = read(pd.concat([table.assign(s="a"), table.assign(s="b")]), timezone="Europe/Oslo", series="s")
    assert list(both.times) == list(true) * 2 and both.frame["y"].tolist() == list(range(60)) * 2


def test_series_keep_their_ids_and_static_values():
    table = pd.DataFrame({"unit": ["010", "007"] * 3, "y": range(6), "size": [5, 9, NAN, NAN, NAN, NAN]})
    readings = read(table, series="unit", static="size")
    assert readings.series_names == ["007", "010"]
    assert readings.frame.to_dict("list") == {"y": [1, 3, 5, 0, 2, 4], "size": [9, 9, 9, 5, 5, 5]}
    assert readings.times.tolist() == [0, 1, 2] * 2
    assert readings.series.tolist() == readings.stretch.tolist() == [0, 0, 0, 1, 1, 1]


def test_step_numbers_and_blank_rows_keep_their_places():
    readings = read(pd.DataFrame({"cycle": [10, 20, 40, 50], "y": [1, 2, 4, 5]}), time="cycle")
    assert (readings.times.tolist(), readings.clock) == ([10, 20, 30, 40, 50], Clock("rows", 10))
    assert_array_equal(read(pd.DataFrame({"y": [1, NAN, 3]})).frame["y"], [1, NAN, 3])


def test_declared_bad_readings():
    table = pd.DataFrame({"a": ["1", "-999.9", "DOWN", "DOWN", "DOWN"], "b": [5, 50, -1, np.inf, 7]})
    for valid in ("b=0:10", {"B": (0, 10)}):
        readings = read(table, missing=["-999,9", "down"], valid=valid)
        assert_array_equal(readings.frame, [[1, 5], [NAN, NAN], [NAN, NAN], [NAN, NAN], [NAN, 7]])
        assert (readings.columns.missing, readings.columns.valid) == ([-999.9], {"b": [0, 10]})


def test_absurd_values_are_missing_but_large_ones_are_not():
    table = plant(particles=np.linspace(1e19, 1e22, 60), counter=np.arange(60) * 1e9)
    table.loc[[5, 9], "y"] = [6e30, -4e12]
    readings = read(table)
    assert readings.frame.isna().sum().tolist() == [2, 0, 0]
    assert noted(readings, "'y' has 2 absurd values, up to 6e+30")
    assert readings.columns.valid == {"y": [-1e5, 1e5]}


def test_far_values_and_frozen_sensors_are_pointed_out():
    rng = np.random.default_rng(0)
    table = plant(200, a=rng.normal(20, 3, 200), b=rng.normal(20, 3, 200), off=rng.random(200))
    table.loc[50:99, "off"] = 0
    assert list(read(table).notes) == []
    table.loc[[3, 50, 90], "a"], table.loc[100:139, "b"] = 85, 20.5
    readings = read(table)
    assert noted(readings, "kept: 85 in 'a'") and noted(
        readings, "'b' (40 readings from 2024-01-19 04:00:00)"
    )
    assert (readings.frame["a"] == 85).sum() == 3
    with pytest.raises(InputError, match="'a' is exactly 1372 in 3 cells"):
        read(table.replace({"a": {85: 1372}}))


def with_cells(table, **cells):
    table = table.copy()
    for name, (rows, value) in cells.items():
        table.loc[rows, name] = value
    return table


@pytest.mark.parametrize("resample", [None, "4h"])
def test_placeholders_are_blank_before_resampling_in_training_and_later(resample):
    clean = plant(200, u=np.random.default_rng(0).normal(20, 3, 200))
    blank = with_cells(clean, y=([5, 70], NAN), u=([9, 10, 150], NAN))
    trained = read(blank.fillna({"y": -9999, "u": -200}), resample=resample)
    pd.testing.assert_frame_equal(trained.frame, read(blank, resample=resample).frame)
    assert trained.columns.placeholders == {"y": [-9999], "u": [-200]}

    # Alone, so short a file would not show that 32767 is far from the sensor's readings.
    later = read(blank[:13].assign(u=32767).fillna(-9999), trained, resample=resample)
    assert later.frame["u"].isna().all() and later.frame["y"].min() == 0
    assert len(later.notes.unusual) == 1 and "placeholder 32767" in later.notes.unusual[0]


def test_a_placeholder_can_be_kept_or_declared_for_one_column():
    table = with_cells(plant(u=7.0, mode=["a", "off"] * 30), y=([5], -9999))
    kept = read(table, keep="y=-9999", missing=["u=3", "y=7", "mode=OFF"])
    assert kept.frame.isna().sum().tolist() == [1, 0, 30] and kept.frame["y"].min() == -9999
    assert {7, -999_999} <= set(kept.columns.codes("y")) and -9999 not in kept.columns.codes("y")
    assert read(table, valid="y=-10000:100").frame["y"].min() == -9999
    with pytest.raises(InputError, match="To keep it, train with"):
        read(table, read(table), keep=-9999)


def test_a_channel_that_only_ever_holds_a_placeholder_is_left_out():
    readings = read(plant(unused=888.8))
    assert list(readings.frame) == ["y"] and noted(readings, "Left out 'unused'")


def test_no_window_spans_two_files_without_times(tmp_path):
    paths = [tmp_path / unit / "log.csv" for unit in ("east", "west")]
    for level, path in enumerate(paths):
        path.parent.mkdir()
        pd.DataFrame({"y": np.arange(3) + 100 * level}).to_csv(path, index=False)
    pieces, apart = read(paths), read(paths, series="file")
    assert pieces.stretch.tolist() == apart.stretch.tolist() == apart.series.tolist() == [0, 0, 0, 1, 1, 1]
    assert (pieces.series_names, apart.series_names) == ([""], ["east/log", "west/log"])
    assert noted(pieces, "series='file'")
    assert read(paths[0], apart, series="file").series_names == ["log"]


@pytest.mark.parametrize("resample", [None, "2h"])
def test_files_of_the_same_times_are_not_mixed(resample):
    files = [plant(), plant().assign(y=-5.0)]
    with pytest.raises(InputError, match="`series='file'`"):
        read(files, resample=resample)
    assert read(files, series="file", resample=resample).series_names == ["1", "2"]
    assert not read([plant()[:30], plant()[30:]], resample=resample).stretch.any()


def test_tables_side_by_side_are_not_mixed(tmp_path):
    days = ["14-May-11 00:00:00,13", "15-May-11 00:00:00,6E+30", "16-May-11 00:00:00,17"] + [","] * 7
    rows = [f"14-May-11 {hour:02}:00:00,{hour},,{day}" for hour, day in enumerate(days)]
    path = tmp_path / "historian.csv"
    path.write_text("\n".join(["Flow Tag,,,Daily Total,", "Date,kW,,Date,kWh", *rows]))
    with pytest.raises(InputError, match=r"'Date' and 'Date.1'.*absurd"):
        read(path)
    assert list(read(path, time="Date").frame) == ["kW"]
    assert_array_equal(read(path, time="Date.1").frame, [[13], [NAN], [17]])
    with pytest.raises(InputError, match="'kWh' belongs to another table"):
        read(path, time="Date", target="kWh")


def test_new_data_is_read_by_name_and_like_the_old():
    table = plant(u=2.0, code=[1, 2] * 30)
    trained = read(table, target="y", categorical="code", missing=58)
    new = read(table[-3:].rename(columns=str.upper).iloc[:, ::-1].assign(extra="x"), trained)
    pd.testing.assert_frame_equal(new.frame, trained.frame[-3:].reset_index(drop=True))
    assert new.notes.unusual == [] and len(read(table[:1], trained).frame) == 1
    for broken, message in (
        (table.drop(columns="u"), "no column 'u'"),
        (table.drop(columns=["u", "code"]), "'u' and 'code'"),
        (table.assign(u="high"), "'u' should hold numbers"),
        (table[::2], "every hour, but .* every 2 hours"),
        (plant(pd.date_range("2024-01-01", periods=2, freq="15min"), u=1, code=1), "every 15 minutes"),
    ):
        with pytest.raises(InputError, match=message):
            read(broken, trained)


def test_the_trained_order_of_day_and_month_counts_only_in_doubt():
    trained = read(plant(["12/01/2024", "13/01/2024"]))
    assert read(plant(["01/02/2024", "02/02/2024"]), trained).times[0] == pd.Timestamp("2024-02-01")
    assert read(plant(["02/12/2024", "02/13/2024"]), trained, day_first=True).times[0].month == 2


def test_new_data_is_brought_to_the_trained_zone():
    times = pd.date_range("2024-07-01", periods=9, freq="h", tz="Europe/Oslo")
    trained = read(plant(times))
    assert list(map(str, read(plant(times.tz_convert("UTC")), trained).times)) == list(map(str, times))
    fixed = read(plant(times.tz_convert("UTC+09:00")))
    assert read(plant(times.tz_convert("UTC-05:00")), fixed).times[0].hour == 7


def test_stamps_on_an_unknown_clock_stop():
    zoned = pd.date_range("2024-07-01", periods=9, freq="h", tz="Europe/Oslo")
    bare = zoned.tz_localize(None)
    for before, now in ((zoned, bare), (bare, zoned.tz_convert("UTC+09:00"))):
        trained = read(plant(before))
        with pytest.raises(InputError, match="which clock.*`timezone="):
            read(plant(now), trained)
        assert list(map(str, read(plant(now), trained, timezone="Europe/Oslo").times)) == list(
            map(str, zoned)
        )


def future_of(history, future, **options):
    options = SensorOptions(target="y", known=["plan", "mode"], **options)
    readings = reading.read(history.assign(plan=1.0, mode="a"), options)
    last = np.flatnonzero(np.r_[np.diff(readings.series), 1])
    times = readings.clock.after(readings.times[last], 2)
    return read_future(future, options, readings, times, readings.series[last].repeat(2))


def test_future_rows_are_picked_by_series_and_time():
    history = pd.concat([plant(4, s="a"), plant(5, s="b")])
    future = pd.concat([plant(8, s="b", plan=np.arange(8) + 10), plant(8, s="a", plan=np.arange(8))]).assign(
        mode="x"
    )
    picked = future_of(history, future[::-1], series="s")
    assert picked.to_dict("list") == {"plan": [4, 5, 15, 16], "mode": ["x"] * 4}
    assert picked.dtypes.astype(str).tolist() == ["float64", "category"]
    with pytest.raises(InputError, match="no row for 2024-01-15 06:00:00 of series 'b'"):
        future_of(history, future[future["plan"] != 16], series="s")
    with pytest.raises(InputError, match="no row for 2024-01-15 04:00:00 of series 'a'"):
        future_of(history, future[:8], series="s")
    with pytest.raises(InputError, match="'plan' for 2024-01-15 05:00:00 of series 'b', on row 5"):
        future_of(history, future.replace({"plan": {15: NAN}}), series="s")


@pytest.mark.parametrize("resample", [None, "2h"])
def test_two_plans_for_one_step_stop(resample):
    history, future = plant(5), plant(12, plan=5.0, mode="a")
    for harmless in (future, future[:2].assign(plan=6.0)):
        assert future_of(history, pd.concat([future, harmless]), resample=resample)["plan"].tolist() == [5, 5]
    with pytest.raises(InputError, match="rows for 2024-01-15 06:00:00 that disagree.*row 0"):
        future_of(history, [future, future[6:7].assign(plan=6.0)], resample=resample)


def test_two_plans_after_the_last_reading_stop():
    table = with_cells(plant(plan=5.0), y=([58, 59], NAN))
    trained = read(table, target="y", known="plan")
    assert noted(read(pd.concat([table, table[3:4].assign(plan=6.0)]), trained), "Kept the first")
    with pytest.raises(InputError, match="disagree"):
        read(pd.concat([table, table[59:].assign(plan=6.0)]), trained)


def test_future_rows_without_a_time_column_are_taken_in_order():
    history, future = pd.DataFrame({"y": [1.0, 2, 3]}), pd.DataFrame({"plan": [7, 8, 9], "mode": "a"})
    assert future_of(history, future)["plan"].tolist() == [7, 8]
    with pytest.raises(InputError, match="no row for step 2"):
        future_of(history, future[:1])


def test_half_monthly_dates_moved_off_weekends_are_accepted_in_any_stretch():
    dates = pd.date_range("2010-01-01", periods=192, freq="SMS") + pd.offsets.BDay(0)
    table = pd.DataFrame({"date": dates, "y": np.arange(192.0)})
    first = reading.read(table, SensorOptions(target="y"))
    for start in range(0, 168, 12):
        later = reading.read(table[start : start + 24], SensorOptions(), (first.columns, first.clock))
        assert len(later.times) == 24
