"""Plants that close at night and at the weekend."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf


def day_shift(days=35, zone=None):
    time = pd.date_range("2024-03-04", periods=days * 24, freq="h", tz=zone)
    table = pd.DataFrame({"time": time, "y": np.sin(np.arange(len(time)))})
    return table, (time.day_of_week < 5) & (time.hour >= 7) & (time.hour < 17)


def read(table):
    return kf.SensorForecaster(target="y").read(table)


@pytest.mark.parametrize("zone", [None, "Europe/Oslo"])  # whose clocks change on 31 March
@pytest.mark.parametrize("blank_rows", [False, True])
def test_closed_hours_are_no_steps(zone, blank_rows):
    table, working = day_shift(zone=zone)
    data = read(table.assign(y=table.y.where(working)) if blank_rows else table[working])
    assert list(data.times) == list(table.time[working]) and not data.stretch.any()
    assert list(data.clock.after(data.times[:-1], 1)) == list(data.times[1:])
    friday = pd.DatetimeIndex(["2024-03-29 15:00"], tz=zone)
    assert list(data.clock.after(friday, 3).strftime("%a %H")) == ["Fri 16", "Mon 07", "Mon 08"]


def test_overtime_keeps_its_row_and_a_missed_working_hour_is_blank():
    table, working = day_shift()
    kept = (working & (table.time != "2024-03-12 07:00")) | (table.time == "2024-03-11 18:00")
    data = read(table[kept])
    assert list(data.times[59:63].strftime("%d %H")) == ["11 16", "11 18", "12 07", "12 08"]
    assert list(np.flatnonzero(data.frame.y.isna())) == [61]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("days", [6, 15, 22, 60])
def test_chance_gaps_are_no_working_hours(seed, days):
    table, _ = day_shift(days)
    lost = np.random.default_rng(seed).random(len(table) // 6).repeat(6) < 0.2
    assert read(table[~lost]).clock.hours == []
