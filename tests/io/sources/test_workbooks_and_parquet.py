import struct
import uuid

import pandas as pd
import pytest

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import read_table


def workbook(path, shown, state):
    with pd.ExcelWriter(path, engine="openpyxl") as book:
        pd.DataFrame({"a": [8, 9], "b": 0}).to_excel(book, sheet_name="Lookup", index=False)
        shown.to_excel(book, sheet_name="Data", index=False)
        book.sheets["Lookup"].sheet_state, book.book.active = state, 1
    return path


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_if_asked_for(tmp_path, state):
    path = workbook(tmp_path / "book.xlsx", pd.DataFrame({"a": [1, 2]}), state)
    assert read_table(path).numbers("a").tolist() == [1, 2]
    assert read_table(path, Format(sheet="lookup")).numbers("a").tolist() == [8, 9]
    with pytest.raises(InputError, match="no rows of data in sheet 'Data'.*hidden or not: 'Lookup'"):
        read_table(workbook(path, pd.DataFrame(), state))


def test_binary_ids_are_text(tmp_path):
    ids = [uuid.UUID(int=n * 2**100).bytes for n in (0, 1, 200)]
    pd.DataFrame({"well": [b"P-1", "Ås".encode(), None], "id": ids}).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet")
    assert table.text("well").tolist() == ["P-1", "Ås", ""]
    assert table.text("id").tolist()[1:] == [each.hex() for each in ids[1:]]


@pytest.mark.parametrize(("record", "length"), [(0x0009, 4), (0x0209, 6), (0x0409, 6)])
def test_an_excel_file_too_old_to_read_is_called_that(tmp_path, record, length):
    (tmp_path / "log.xls").write_bytes(struct.pack("<HHHH", record, length, 0, 0x10) + bytes(40))
    with pytest.raises(InputError, match="Excel file.*too old"):
        read_table(tmp_path / "log.xls")


def test_the_rows_around_the_header_are_kept(tmp_path):
    (tmp_path / "t.csv").write_text(",P-1\ndate,oil\n,bbl/d\n2024-01-01,5\n2024-01-02,6\n")
    table = read_table(tmp_path / "t.csv")
    assert (table.above, table.under) == ({"date": "", "oil": "P-1"}, {"date": [""], "oil": ["bbl/d"]})
