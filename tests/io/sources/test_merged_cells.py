"""A workbook keeps the value of merged cells in the first of them alone."""

import numpy as np
import openpyxl
import pytest

import kerasforecast as kf
from kerasforecast.io.tables.table import read_table

DAYS = ["2024-01-01", "2024-01-02", "2024-01-03", "2024-01-04"]


@pytest.fixture
def book(tmp_path):
    def save(rows, *ranges):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cells in ranges:
            book.active.merge_cells(cells)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


def test_cells_merged_down_hold_for_each_row(book):
    rows = [[], [None, "Report"], [None, "well", "year", "month", "oil", "choke"]]
    rows += [[None, well, 2020, month, 10 * month, month // 2] for well in "AB" for month in (1, 2, 3)]
    rows += [[], [None, "Volumes are allocated"]]
    clean = kf.WellForecaster().read(book(rows))
    merged = book(rows, "B2:F2", "B4:B6", "B7:B9", "C4:C9", "F5:F6", "B11:F13")
    assert kf.WellForecaster().read(merged).fingerprint() == clean.fingerprint()


def test_a_reading_merged_down_is_repeated_and_named(book):
    table = read_table(book([["time", "set"], *zip(DAYS, [5, 5, 5, 7], strict=True)], "B2:B4"))
    assert table.numbers("set").tolist() == [5, 5, 5, 7]
    assert "merged" in table.notes[0] and "row 2" in table.notes[0]


def test_a_volume_merged_down_could_be_each_rows_or_their_sum(book):
    rows = [["well", "date", "oil"], *(["A", f"2020-0{month}", 90] for month in (1, 2, 3))]
    with pytest.raises(kf.InputError, match="'oil'.*merged.*row 3"):
        kf.WellForecaster().read(book(rows, "C3:C4"))


def test_a_number_merged_across_columns_belongs_to_neither(book):
    table = read_table(book([["time", "a", "b"], *([day, 1, 2] for day in DAYS)], "B3:C3"))
    np.testing.assert_array_equal(table.numbers("a"), [1, np.nan, 1, 1])
    assert "merged" in table.notes[0]


def test_columns_merged_only_for_width_are_one(book):
    rows = [["time", "a", None, "b"], *([day, 1, None, 2] for day in DAYS)]
    table = read_table(book(rows, *(f"B{row}:C{row}" for row in range(1, 6))))
    assert (table.names, table.numbers("a").tolist(), list(table.notes)) == (["time", "a", "b"], [1] * 4, [])


@pytest.mark.parametrize(
    ("header", "ranges", "names"),
    [
        (
            [["time", "Pump", None, "level"], [None, "in", "out", None]],
            ["A1:A2", "B1:C1", "D1:D2"],
            ["time", "Pump in", "Pump out", "level"],
        ),
        ([["time", "Pump", None], [None, 1, 2]], ["A1:A2", "B1:C1"], ["time", "Pump 1", "Pump 2"]),
        (
            [[None, "Injected", None, "Produced", None], ["time", "water", "steam", "oil", "water"]],
            ["B1:C1", "D1:E1"],
            ["time", "Injected water", "steam", "oil", "Produced water"],
        ),
        (
            [["time", "Pump", *[None] * 3], [None, "in", "out", "speed", "power"]],
            ["A1:A2", "B1:E1"],
            ["time", "in", "out", "speed", "power"],
        ),
        ([["Report", None, None], ["time", "a", "a"]], ["A1:C1"], ["time", "a", "a.1"]),
    ],
)
def test_headings_of_two_rows(book, header, ranges, names):
    table = read_table(book(header + [[day, *range(10, 9 + len(names))] for day in DAYS], *ranges))
    assert (table.names, table.numbers(names[1]).tolist()) == (names, [10] * 4)
