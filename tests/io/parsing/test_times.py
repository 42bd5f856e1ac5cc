import numpy as np
import pandas as pd
import pytest

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import read_table
from kerasforecast.io.tables.time_columns import find_time_columns


def times(cells, **format):
    table = read_table(pd.DataFrame({"date": cells, "x": 1}), Format(**format))
    return read_times(table, find_time_columns(table))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-25 14:05",
        "2024-03-25T14:05:00.000000000",
        "2024/3/25 14:05",
        "25.03.2024 14.05.00",
        "25/03/24 14:05",
        "3/25/2024 2:05:00 PM",
        "25-Mar-24 14:05:00",
        "Monday, March 25th, 2024 2:05 p.m.",
        "25. März 2024, 14:05",
        "25MAR2024:14:05:00",
        "2024年3月25日 14:05",
        "20240325T140500",
        "20240325 1405",
        202403251405,
        1711375500,
        1711375500000,
        45376.586806,
    ],
)
def test_ways_to_write_a_stamp(cell):
    assert times([cell])[0] == pd.Timestamp("2024-03-25 14:05")


@pytest.mark.parametrize(
    "cell", ["2024-04", "04/2024", "Apr-24", "April 2024", "2024 Q2", 202404, 20240401, 45383]
)
def test_ways_to_write_a_month(cell):
    assert times([cell])[0] == pd.Timestamp("2024-04-01")


def test_midnights_and_blanks():
    read = times(["30/01/2024 24:00", "01/02/2024", "", "02/02/2024 12:30 AM"])
    assert read.equals(pd.DatetimeIndex(["2024-01-31", "2024-02-01", None, "2024-02-02 00:30"]))


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["01/02/2024", "13/02/2024"], "2024-02-01"),
        (["01/02/2024", "01/13/2024"], "2024-01-02"),
        (["01.02.2024", "02.02.2024"], "2024-02-01"),
        (["01/02/2024 23:00", "02/02/2024 00:00"], "2024-02-01 23:00"),
        (["01/11/2023", "01/12/2023", "01/01/2024"], "2023-11-01"),
        (["11/01/2023", "12/01/2023", "01/01/2024"], "2023-11-01"),
        ([f"24/01/{day:02} {hour}:00" for day in range(1, 20) for hour in (6, 18)], "2024-01-01 06:00"),
        (["01/31/65", "01/31/66"], "1965-01-31"),
    ],
)
def test_the_whole_column_settles_day_and_month(cells, first):
    assert times(cells)[0] == pd.Timestamp(first)


def test_an_order_that_nothing_settles_is_asked_for():
    cells = ["01/02/2024", "01/03/2024", "01/04/2024"]
    with pytest.raises(InputError, match="'01/02/2024'.*February or in January.*`day_first=True`"):
        times(cells)
    assert list(times(cells, day_first=True).month) == [2, 3, 4]
    assert list(times(cells, day_first=False).day) == [2, 3, 4]


@pytest.mark.parametrize(
    ("cells", "format", "message"),
    [
        (["13/01/2024", "01/14/2024"], {}, "mix two orders"),
        (["13/01/2024"], {"day_first": False}, "cannot have the month first"),
        (["2024-02-28", "2024-02-30"], {}, "'2024-02-30' in column 'date' on row 1"),
        (["2024-02-28 25:00"], {}, "not a date or time"),
        (["2024-01-01"] * 9 + ["soon"], {}, "'soon'"),
        (["2024-01-01 00:00Z", "2024-01-01 01:00"], {}, "no UTC offset"),
        (["2024-03-31 02:30"], {"timezone": "Europe/Oslo"}, "never showed"),
    ],
)
def test_bad_stamps_are_named(cells, format, message):
    with pytest.raises(InputError, match=message):
        times(cells, **format)


@pytest.mark.parametrize("zone", ["Europe/Oslo", "America/Denver", "Asia/Kolkata", "UTC"])
def test_offsets_keep_both_the_instant_and_the_local_time(zone):
    expected = pd.date_range("2024-10-20", "2024-11-10", freq="5h", tz=zone)
    assert list(map(str, times(expected.astype(str)))) == list(map(str, expected))


def test_zones_by_their_letters():
    read = times(["2024-10-27 02:30 CEST", "2024-10-27 02:30 CET"])
    assert list(read.tz_convert("UTC").hour) == [0, 1]


@pytest.mark.parametrize(
    ("cells", "zone", "hours"),
    [
        (["2024-11-03 01:30 CDT", "2024-11-03 01:30 CST"], "America/Chicago", [6.5, 7.5]),
        (["2024-07-03 12:00 CST"], "America/Chicago", [18]),
        (["Wed Jul 03 12:00:00 CST 2024"], "Asia/Shanghai", [4]),
        (["2024-07-03 12:00 CST"], "UTC+08:00", [4]),
        (["2024-07-03 12:00 (IST)"], "Asia/Kolkata", [6.5]),
        (["7/23/2024 1:00 PM IST"], "Europe/Dublin", [12]),
        (["2014-10-01 10:00 MSK", "2014-12-01 10:00 MSK"], "Europe/Moscow", [6, 7]),
        (["2024-07-03 12:00 SGT"], "Asia/Singapore", [4]),
        (["2024-07-03 12:00 PST"], "Asia/Manila", [4]),
        (["2024-07-03 12:00 PST"], "Europe/Oslo", [20]),
    ],
)
def test_the_given_zone_says_what_letters_mean(cells, zone, hours):
    read = times(cells, timezone=zone).tz_convert("UTC")
    assert list(read.hour + read.minute / 60) == hours


@pytest.mark.parametrize("zone", [None, "UTC", "Europe/Oslo"])
@pytest.mark.parametrize("letters", ["CST", "IST"])
def test_letters_of_several_zones_are_asked_about(letters, zone):
    with pytest.raises(InputError, match=f"row 1.*time zone as {letters}.*`timezone="):
        times(["2024-01-15 11:00 UTC", f"2024-01-15 12:00 {letters}"], timezone=zone)


def test_a_repeated_hour_is_told_apart_in_a_given_zone():
    expected = pd.date_range("2024-10-27", periods=10, freq="30min", tz="Europe/Oslo")
    for stamps in (expected, expected[::-1]):
        assert list(times(stamps.strftime("%Y-%m-%d %H:%M"), timezone="Europe/Oslo")) == list(stamps)


@pytest.mark.parametrize(
    ("columns", "second"),
    [
        ({"Time": ["18.00.00", "19.00.00"], "Date": ["13/03/2004"] * 2}, "2004-03-13 19:00"),
        ({"Date": ["2004-03-13"] * 2, "Hour": [23, 24]}, "2004-03-14"),
        ({"Date": [20040313] * 2, "Time": ["1:00 PM", "2:00 PM"]}, "2004-03-13 14:00"),
        ({"Month": [11, 12], "YEAR": [2014, 2014]}, "2014-12-01"),
        ({"Year": [2014, 2014], "Month": ["Nov", "Dec"]}, "2014-12-01"),
        ({"year": [2014] * 2, "month": [1, 1], "day": [2, 2], "hour": [0, 1]}, "2014-01-02 01:00"),
        ({"a": ["2024-01-01", "2024-01-02"], "b": ["2024-01-01", "2024-01-02"]}, "2024-01-02"),
        ({"serviced": ["2020-05-05", "2020-06-06"], "date": ["2024-01-01", "2024-01-02"]}, "2024-01-02"),
        ({"date": ["2024-01-01"] * 3, "hr": [24, 24, 3]}, "2024-01-01"),
    ],
)
def test_time_from_several_columns(columns, second):
    table = read_table(pd.DataFrame(columns))
    assert read_times(table, find_time_columns(table))[1] == pd.Timestamp(second)


def test_no_time_and_too_many():
    assert (
        find_time_columns(read_table(pd.DataFrame({"a": np.arange(3), "well": ["15/9-F-1", "10-12", "May"]})))
        == []
    )
    two = pd.DataFrame({"start": ["2024-01-01", "2024-01-02"], "end": ["2024-01-02", "2024-01-03"]})
    with pytest.raises(InputError, match="'start' and 'end'"):
        find_time_columns(read_table(two))
    with pytest.raises(InputError, match="'2024' and '13'.*row 0"):
        read_times(read_table(pd.DataFrame({"year": [2024], "month": [13]})), ["year", "month"])
