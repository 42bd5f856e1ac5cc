import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from kerasforecast.runs.tables import from_spreadsheet, write_csv


def test_numbers_as_ids_are_not_taken_for_formulas(tmp_path):
    write_csv(tmp_path / "out.csv", pd.DataFrame({"node": ["-5", "-x", "'-x", "@a", "007"]}))
    assert (tmp_path / "out.csv").read_text().split() == ["node", "-5", "'-x", "'-x", "'@a", "007"]


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    write_csv(tmp_path / "out.csv", pd.DataFrame({"a": [1]}))
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_an_origin_at_midnight_is_written_like_the_times_beside_it(tmp_path):
    times = pd.date_range("2024-01-01", periods=2, freq="h")
    write_csv(tmp_path / "out.csv", pd.DataFrame({"origin": times[:1], "time": times[1:]}))
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "2024-01-01 00:00:00,2024-01-01 01:00:00"


def test_each_kind_of_column_is_written_as_it_would_be_typed(tmp_path):
    days = pd.to_datetime(["2024-03-01", None, "2024-07-01"])
    table = pd.DataFrame(
        {
            "=day": days,
            "local": days.tz_localize("Europe/Oslo"),
            "whole": [1.0, np.nan, 26_190_451.0],
            "single": np.float32([0.1, 2.5, np.nan]),
            "count": [1, 2, 3],
            "id": [7, "x", None],
            "flag": [True, False, True],
        }
    )
    write_csv(tmp_path / "out.csv", table)
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "'=day,local,whole,single,count,id,flag",
        "2024-03-01,2024-03-01 00:00:00+01:00,1.0,0.1,1,7,True",
        ",,,2.5,2,x,False",
        "2024-07-01,2024-07-01 00:00:00+02:00,26190451.0,,3,,True",
    ]


@given(st.lists(st.tuples(st.text('=-a ,;"\n\ré', max_size=4), st.floats(allow_nan=False)), min_size=1))
def test_text_and_numbers_are_read_back_unchanged(tmp_path_factory, rows):
    file, table = tmp_path_factory.getbasetemp() / "any.csv", pd.DataFrame(rows, columns=["name", "value"])
    write_csv(file, table)
    back = pd.read_csv(file, dtype={"name": str}, keep_default_na=False, engine="pyarrow")
    assert list(map(from_spreadsheet, back["name"])) == list(table["name"])
    assert back["value"].dtype == float and list(back["value"]) == list(table["value"])
