"""Public files as their owners saved them."""

import numpy as np
import pandas as pd
import pytest

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import read_table
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.read import read


@pytest.fixture
def saved(shared_data):
    return shared_data / "as-saved"


@pytest.mark.parametrize(
    ("name", "options", "rows", "seconds", "note"),
    [
        ("AirQualityUCI.csv", {}, 9357, 3600, "16,701 cells with the placeholder -200"),
        ("AirQualityUCI.csv", {"missing": -200}, 9357, 3600, "with -200 as missing"),
        ("20170820.csv", {}, 1437, 60, "lines 1129 and 1130"),
        ("solar_data.csv", {"time": "Date"}, 108_326, 3600, "14,063 absurd values"),
        ("140227_1.xlsx", {"sheet": "Sheet OA"}, 218, 43, "row of units"),
    ],
)
def test_sensor_files(saved, name, options, rows, seconds, note):
    readings = read(saved / name, SensorOptions(**options))
    assert (readings.summary()["rows"], readings.clock.seconds) == (rows, seconds)
    assert note in " ".join(readings.notes)


def test_steel_equals_its_repaired_copy(saved, shared_data):
    raw = read(saved / "Steel_industry_data.csv", SensorOptions())
    clean = pd.read_csv(shared_data / "sensors" / "steel.csv", parse_dates=["time"], index_col="time")
    assert (raw.times == clean.index).all()
    np.testing.assert_array_equal(raw.frame[clean.columns], clean)


def test_no_real_reading_is_taken_for_a_placeholder(shared_data):
    for path in sorted((shared_data / "sensors").glob("*.csv")):
        assert read(path, SensorOptions()).columns.placeholders is None, path.name


def test_two_tables_on_a_sheet_are_named(saved):
    with pytest.raises(InputError, match=r"'Date' and 'Date.1'.*6e\+30"):
        read(saved / "solar_data.csv", SensorOptions())


@pytest.mark.parametrize(
    ("name", "sheet", "column", "total"),
    [
        ("volve.xlsx", "Daily Production Data", "BORE_OIL_VOL", 10_037_081),
        ("volve.xlsx", "Monthly Production Data", "Oil", 10_037_081),
        ("volve.txt", None, "Oil", 10_037_088),
    ],
)
def test_well_totals(saved, name, sheet, column, total):
    assert round(np.nansum(read_table(saved / name, Format(sheet=sheet)).numbers(column))) == total


def test_airports(saved):
    table = read_table(saved / "routes.csv", header=None)
    assert len({*table.text("Source airport"), *table.text("Destination airport")}) == 3425
