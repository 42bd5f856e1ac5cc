"""What is learned of how each column is read."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.sensors.inputs.schema import make_schema
from kerasforecast.sensors.inputs.split import split

STEP = np.arange(1_200)
NOISE = np.random.default_rng(0).normal(size=len(STEP))


def schema(y, **options):
    data = kf.SensorForecaster(target="y", **options).read(
        pd.DataFrame({"y": y, "x": np.resize(NOISE[::-1], len(y))})
    )
    return make_schema(data, split(data, "default", None), calendar=False)


@pytest.mark.parametrize(
    ("y", "spacing"),
    [
        (NOISE[STEP // 8], 8),
        (np.where(STEP % 8, np.nan, NOISE), 8),
        (np.round(10 * np.sin(STEP / 80)), 1),  # a coarse sensor
        (np.sign(NOISE[STEP // 8]), 1),  # a switch
        (np.where((STEP > 200) & (STEP < 700), np.nan, NOISE), 1),  # a long outage
    ],
)
def test_a_lab_value_is_told_from_a_sensor(y, spacing):
    found = schema(y)
    assert (found.labs, found.habits["y"]["spacing"]) == (["y"] * (spacing > 1), spacing)


def test_a_freeze_in_training_does_not_become_normal_but_a_habit_does():
    assert schema(np.where((STEP > 200) & (STEP < 400), 0.5, NOISE)).habits["y"]["longest"] == 5
    often = np.where(np.arange(12_000) % 600 < 200, 0.5, np.tile(NOISE, 10))
    assert [schema(often).habits["y"][name] for name in ("longest", "rests")] == [5, []]
    assert schema(np.round(10 * np.sin(STEP / 80))).habits["y"]["longest"] > 50
    assert schema(np.minimum(np.sin(STEP / 8), 0.7)).habits["y"]["rests"] == [0.7]


@pytest.mark.parametrize(("held", "longest"), [(20, 5), (300, 600)])
def test_a_smooth_reading_may_stand_still_only_if_it_does_so_much_of_the_time(held, longest):
    moving = np.arange(8_000) % 1_000 > held - 2
    assert schema(np.sin(moving.cumsum() / 50)).habits["y"]["longest"] == longest


def test_the_bounds_of_a_forecast():
    assert schema(NOISE.clip(0)).bounds("y")[0] == 0
    assert schema(10 + NOISE).bounds("y")[0] < 0
    assert schema(10 + NOISE, valid="y=1:20").bounds("y") == [1, 20]


def test_a_counter_is_told_from_a_cycle():
    assert schema(np.abs(NOISE).cumsum()).drifting == ["y"]
    assert schema(np.sin(STEP / 100) + NOISE / 10).drifting == []
