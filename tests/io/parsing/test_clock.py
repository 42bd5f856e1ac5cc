import json
from dataclasses import asdict

import pandas as pd
import pytest

from kerasforecast.io.parsing.clock import Clock

OSLO = "Europe/Oslo"


@pytest.mark.parametrize(
    ("clock", "origin", "expected"),
    [
        (Clock("fixed", 900), "2024-01-01 23:35", ["2024-01-01 23:50", "2024-01-02 00:05"]),
        (Clock("fixed", 60, rounded=True), "2024-01-01 09:59:58", ["2024-01-01 10:01", "2024-01-01 10:02"]),
        (Clock("business"), "2024-01-04 17:00", ["2024-01-05 17:00", "2024-01-08 17:00"]),
        (Clock("months", 1, 1), "2023-12-01", ["2024-01-01", "2024-02-01"]),
        (Clock("months", 1, 31), "2024-01-31", ["2024-02-29", "2024-03-31"]),
        (Clock("months", 3, 30), "2023-11-30", ["2024-02-29", "2024-05-30"]),
        (Clock("fixed", 3600, zone=OSLO), "2024-03-31 01:00", ["2024-03-31 03:00", "2024-03-31 04:00"]),
        (Clock("fixed", 86400, zone=OSLO, wall=True), "2024-03-30", ["2024-03-31", "2024-04-01"]),
    ],
)
def test_next_stamps(clock, origin, expected):
    assert list(clock.after(pd.DatetimeIndex([origin], tz=clock.zone), 2)) == list(
        pd.DatetimeIndex(expected, tz=clock.zone)
    )
    assert Clock(**json.loads(json.dumps(asdict(clock)))) == clock


def test_row_numbers_come_origin_by_origin():
    after = Clock().after(pd.Index([4, 10]), 3)
    assert after.tolist() == [5, 6, 7, 11, 12, 13] and after.dtype.kind == "i"
    assert Clock("rows", 0.1).after(pd.Index([0.2]), 1).tolist() == [0.3]
    assert Clock().seconds is None


def test_wall_seconds_are_local():
    times = pd.DatetimeIndex(["1970-01-02 06:00"], tz=OSLO)
    assert Clock("fixed", 60, zone=OSLO).wall_seconds(times).tolist() == [30 * 3600]


def test_in_words():
    clocks = Clock("fixed", 900), Clock("fixed", 3600, zone=OSLO), Clock("months", 1, 31)
    assert list(map(str, clocks)) == [
        "every 15 minutes",
        f"every hour ({OSLO})",
        "on the last day of every month",
    ]
