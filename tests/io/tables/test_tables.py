"""Files as people save them give the same cells as clean ones, or a message that names the cause."""

import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import kerasforecast as kf
from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.read import read_graph
from kerasforecast.io.tables.read_times import read_times
from kerasforecast.io.tables.table import read_table
from kerasforecast.io.tables.time_columns import find_time_columns
from kerasforecast.limits import LIMITS

NAN = np.nan


@pytest.fixture
def table(tmp_path):
    def read(content, header=True, **format):
        path = tmp_path / "plant.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Format(**format), header=header)

    return read


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


ROWS = "2024-01-01,1200.5,7\n2024-01-02,3.25,8\n2024-01-03,-4,9\n"
CLEAN = "time,flow,n\n" + ROWS
SAME_AS_CLEAN = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "space after comma": CLEAN.replace(",", ", ").replace("1200.5", '"1200.5"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Plant report\nExported,2024-02-01\n\n" + CLEAN,
    "padded title": "Plant report,,\n,,\n" + CLEAN,
    "logger's banner": "TOA5,north,CR1000,1234,v7\n" + CLEAN,
    "group headings": "Stamp,Readings,\n" + CLEAN,
    "comments": "# logger 7, north, hall\n" + CLEAN,
    "header in a comment": "# made by a script\n# " + CLEAN,
    "units": "time,flow,n\n,(kg/h),-\n" + ROWS,
    "odd units": "time,flow,n\nlocal,tonnes,pieces\n" + ROWS,
    "dashes": "time,flow,n\n,-,-\n" + ROWS,
    "trailing separator": "time,flow,n\n" + ROWS.replace("\n", ",\n"),
    "header's trailing separator": "time,flow,n,\n" + ROWS,
    "empty rows and columns": "," + CLEAN.replace("\n", ",,\n,") + ",,,,\n\n",
    "total": CLEAN + "Total,1199.75,24\n",
    "remark": CLEAN + "\nEnd of report\n",
    "header again": CLEAN.replace("2024-01-03", "time,flow,n\n2024-01-03"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "thousands by point": CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
    "thousands by space": CLEAN.replace("1200", "1\u202f200"),
    "accountant's minus": CLEAN.replace(",-4", ",(4)"),
    "typeset minus": CLEAN.replace(",-4", ",−4"),
    "wide digits": CLEAN.replace("3.25", "３．２５"),
    "units in cells": CLEAN.replace(".5,", ".5 kg/h,").replace(".25,", ".25 kg/h,"),
}


@pytest.mark.parametrize("fault", SAME_AS_CLEAN)
def test_reads_the_same_as_a_clean_file(table, fault):
    read = table(SAME_AS_CLEAN[fault])
    assert read.names == ["time", "flow", "n"]
    assert read.numbers("flow", strict=True).tolist() == [1200.5, 3.25, -4]
    assert read.numbers("n").tolist() == [7, 8, 9]
    assert list(read_times(read, find_time_columns(read))) == list(pd.date_range("2024-01-01", periods=3))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1252", "Wärme [°C]"),
        ("cp1252", "T (°C)"),
        ("cp1251", "Расход"),
        ("gbk", "温度"),
        ("cp932", "圧力センサー"),
        ("utf-8", "°C"),
        ("utf-8", "température"),
        ("utf-16", "温度"),
    ],
)
def test_encodings(table, encoding, name):
    assert table(f"t,{name}\n1,2\n3,4\n".encode(encoding)).names == ["t", name]


def test_options_override_what_is_worked_out(table):
    content = "a:b\nt:przepływ\n1:1.234\n".encode("cp1250")
    read = table(content, encoding="cp1250", separator=":", decimal=",", header_row=2)
    assert read.numbers("przepływ").tolist() == [1234]


def test_a_two_column_table_under_settings(table):
    assert table("Site,North\ntime,flow\n2024-01-01,1\n2024-01-02,2\n").names == ["time", "flow"]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a\n1,5\n2,25\n3\n", [1.5, 2.25, 3]),
        ("a\n1.234\n2.345\n", [1.234, 2.345]),
        ("a;b\n1.234;0,5\n2.345;1\n", [1234, 2345]),
        ('a,b\n"1,234",0.5\n"2,345",1\n', [1234, 2345]),
        ('a,b\n"1,230",1\n950,2\n', [1230, 950]),
        ("a;b\n1,234;1\n0,345;2\n", [1.234, 0.345]),
        ("a;b\n1.5;1\n2,5;2\n1.234;3\n", [1.5, 2.5, 1.234]),
        ('a,tags\n1.234,"1,2"\n2.345,"1,2"\n', [1.234, 2.345]),
        ("a,b\nTRUE,1\nfalse,2\n", [1, 0]),
    ],
)
def test_decimal_marks_are_settled_from_the_whole_file(table, content, expected):
    assert table(content).numbers("a").tolist() == expected


@pytest.mark.parametrize("cell", ["1,234", "1.234"])
def test_a_mark_that_nothing_settles_is_asked_about(table, cell):
    with pytest.raises(InputError, match=rf"'{cell}' in column 'a' on line 2 .*`decimal="):
        table(f"a;b\n{cell};1\n5;2\n").numbers("a")


def test_a_decimal_mark_that_the_file_contradicts(table):
    with pytest.raises(InputError, match="'1.5'.*`decimal=','`"):
        table("a;b\n1.5;1\n2.5;2\n", decimal=",").numbers("a")


def test_status_words_and_infinities_are_missing_and_noted(table):
    read = table("n,a\n1,I/O Timeout\n2,Bad\n3,1.5\n4,inf\n5,[-11059] No Good Data\n6,\n")
    assert read.kind("a") == "number"
    assert_array_equal(read.numbers("a"), [NAN, NAN, 1.5, NAN, NAN, NAN])
    assert "3 cells with 'I/O Timeout'" in read.notes[0] and "1 infinite value" in read.notes[1]
    with pytest.raises(InputError, match="'I/O Timeout' in column 'a' on line 2 of plant.csv"):
        read.numbers("a", strict=True)


def test_ids_stay_as_typed(table):
    assert table("id,x\n007,1\nNAN,2\n,3\n1.0,4\n").text("id").tolist() == ["007", "NAN", "", "1.0"]
    assert read_table(pd.DataFrame({"id": [608174046001.0, NAN]}).assign(x=1)).text("id")[0] == "608174046001"


def test_kinds(table):
    read = table("a,b,c,d,e\n1,on,2024-01-01,,10:30\n2,off,2024-01-02,NULL,10:45\n")
    assert [read.kind(name) for name in read.names] == ["number", "text", "time", "empty", "time"]


def test_names_are_found_whatever_their_case_and_spacing(table):
    read = table(" Oil Rate ,T,t\n1,2,3\n")
    assert (read.find("oil_rate"), read.find("t"), read.has("gas")) == ("Oil Rate", "t", False)
    with pytest.raises(InputError, match="no column 'oil rat'.*Did you mean 'Oil Rate'"):
        read.find("oil rat")


def test_garbled_lines_are_skipped_and_named(table):
    read = table("a\tb\n1\t2\t\n\n3\t4\t5\t6\t\n\t0\t7\n8\t9\t\n10\t11\t\n")
    assert read.numbers("a").tolist() == [1, 8, 10]
    assert "lines 4 and 5 of plant.csv" in read.notes[0]
    assert read.place(1) == "line 6 of plant.csv"


def test_rows_that_leave_off_blank_cells(table):
    assert_array_equal(table("a,b,lab\n1,2\n3,4,5\n6,7\n8,9\n").numbers("lab"), [NAN, 5, NAN, NAN])


def test_blank_readings_at_either_end_are_neither_header_nor_foot(table):
    assert table("a,b\nOFF,2\n1,2\n3,4\n5,6\n").names == ["a", "b"]
    assert len(table("well,x\nAnn,1\nBo,2\nMax,3\n")) == 3
    assert len(table("unit,y\nLine 1,1\nLine 1,2\nLine 1,\n")) == 3


def test_an_empty_line_in_a_lone_column_keeps_its_place(table):
    read = table("Title\n\ny\n1\n2\n\n4\n5\n")
    assert (read.row_numbers.tolist(), read.place(2)) == ([0, 1, 3, 4], "line 7 of plant.csv")


def test_a_last_line_that_was_cut_off_is_not_read(table):
    assert table("a,b,c\n1,234,5\n2,345,6\n3,4").numbers("b").tolist() == [234, 345]


def test_places_count_line_breaks_within_cells(table):
    assert table('a,b\n1,"two\nlines"\n\n2,x\n').place(1) == "line 5 of plant.csv"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "2 names, but its rows have 4 cells"),
        ('a,b,c\n1,x,2\n2,"y,3\n3,z,4\n4,z,5\n5,z,6\n', "quotation mark on line 3"),
        ('a,b\n1,x\n2,"y\n3,z\n4,z\n5,z\n', "quotation mark on line 3"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
        (b"PK\x03\x04 broken", "cannot be read"),
        (b"PAR1 broken", "cannot be read"),
        (bytes(range(256)) * 8, "not text"),
    ],
)
def test_what_is_no_table_gets_a_message(table, content, message):
    with pytest.raises(InputError, match=message):
        table(content)


@pytest.mark.parametrize(
    "format",
    [{"encoding": "nope"}, {"separator": "ab"}, {"decimal": "x"}, {"header_row": 99}, {"timezone": "Mars"}],
)
def test_bad_format_options(table, format):
    with pytest.raises(InputError):
        table(CLEAN, **format)


def test_missing_files_and_folders(tmp_path):
    for source, message in ((tmp_path / "no.csv", "no file"), (tmp_path, "folder"), (7, "DataFrame")):
        with pytest.raises(InputError, match=message):
            read_table(source)


def test_edge_lists_with_comments_and_no_header(table):
    read = table("% asym posweighted\n% 3 3 3\n1 2  5\n% a b\n2\t3 1\n 3 1 2 \n", header=None)
    assert read.preamble == ["% asym posweighted", "% 3 3 3"]
    assert not read.has_header
    assert [read.text(name).tolist() for name in "123"] == [["1", "2", "3"], ["2", "3", "1"], ["5", "1", "2"]]


@pytest.mark.parametrize(
    ("content", "has_header"),
    [
        ("u,v\n1,2\n2,3\n", True),
        ("from,to,weight\nann,bob,1\nbob,cy,2\nTotal,ann,3\n", True),
        ("Value;Node\n2,5;b\n7;01\n;1\n", True),
        ("target,source\nroot,1\n1,2\n2,3\n3,4\n", True),
        ("0,1\n1,2\n2,3\n", False),
        ("source,target\nann,bo\nbo,cy\n", True),
        ("ann,bo\nbo,cy\ncy,ann\n", False),
        ("ann,bo,1\nbo,cy,2\ncy,ann,3\n", False),
        ("#ai,#ml\n#ml,#go\n#go,#ai\n#go,#ml\n", False),
    ],
)
def test_a_header_is_recognised(table, content, has_header):
    read = table(content, header=None)
    assert (read.has_header, len(read)) == (has_header, content.count("\n") - has_header)


def test_workbooks(tmp_path):
    day = pd.Timestamp("2024-01-01").to_pydatetime()
    rows = [
        ["Report"],
        [],
        [None, "id", "flow"],
        [None, None, "(kg/h)"],
        [day, "007", 1.234],
        [day, 12, "NULL"],
    ]
    path = workbook(tmp_path / "a.xlsx", Data=rows, Log=[["a", "b"], [1, 2]], Empty=[])
    read = read_table(path, Format(sheet="data"))
    assert read.text("id").tolist() == ["007", "12"]
    assert_array_equal(read.numbers("flow"), [1.234, NAN])
    assert read_times(read, find_time_columns(read))[0] == day
    assert read.place(1) == "row 6 of a.xlsx"
    with pytest.raises(InputError, match="'Data' and 'Log'.*`sheet`"):
        read_table(path)
    with pytest.raises(InputError, match="no sheet 'Oil'"):
        read_table(path, Format(sheet="Oil"))


def test_several_files_of_several_kinds(tmp_path):
    times = pd.date_range("2024-01-01", periods=3, name="Time")
    pd.DataFrame({"flow": [1.5]}, times[:1]).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.csv").write_text("FLOW;time;extra\n2,5;2024-01-02;7\n")
    read = read_table([tmp_path / "a.parquet", tmp_path / "b.csv", pd.DataFrame({"flow": [3]}, times[2:])])
    assert read.numbers("flow").tolist() == [1.5, 2.5, 3]
    assert list(read_times(read, ["time"])) == list(times)
    assert_array_equal(read.numbers("extra"), [NAN, 7, NAN])
    assert read.place(1) == "line 2 of b.csv"


def test_dataframes_of_every_dtype_are_read_and_left_alone():
    frame = pd.DataFrame(
        {
            "float": [1.0, np.inf],
            "nullable": pd.array([1, None], "Int64"),
            "flag": [True, False],
            "mixed": [1.5, "Bad"],
            "label": pd.Categorical(["a", None]),
            "arrow": pd.array([1.0, None], "float64[pyarrow]"),
            7: pd.period_range("2024-01", periods=2, freq="M"),
        }
    )
    before = frame.copy(deep=True)
    read = read_table(frame)
    for name, expected in (("float", NAN), ("nullable", NAN), ("flag", 0), ("arrow", NAN)):
        assert_array_equal(read.numbers(name), [1, expected])
    assert_array_equal(read.numbers("mixed"), [1.5, NAN])
    assert read.text("label").tolist() == ["a", ""]
    assert find_time_columns(read) == ["7"]
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(("what", "limit"), [("rows", 100), ("columns", 2), ("cells", 1000)])
def test_limits(table, monkeypatch, what, limit):
    monkeypatch.setitem(LIMITS, what, limit)
    with pytest.raises(InputError, match=f"{what}.*limit"):
        table("a,b,c\n" + "1,2,3\n" * 500)
    with pytest.raises(InputError, match=f"{what}.*limit"):
        read_table(pd.DataFrame(np.ones((500, 3))))


def test_a_stray_cell_in_a_far_corner_is_refused_before_loading(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="XFD1048576.*limit"):
        read_table(tmp_path / "a.xlsx")


@pytest.mark.parametrize("twin", ["Su\u0308d 1", "Süd\xa01", "Süd 1\0"])
def test_names_that_look_the_same_are_one(twin):
    names = pd.DataFrame({"name": ["Süd 1", twin] * 4, "alone": twin, "y": range(8)})
    assert set(read_table(names).text("name")) == {"Süd 1"}
    assert set(read_table(names).text("alone")) == {twin}
    assert list(kf.SensorForecaster(target="y").read(names).frame["name"].cat.categories) == ["Süd 1"]
    assert len(read_graph(pd.DataFrame({"source": ["Süd 1", "b"], "target": ["b", twin]}))) == 2


def test_a_first_row_in_full_width_digits_is_no_row_of_units(tmp_path):
    (path := tmp_path / "links.csv").write_text(
        "from,to,distance\nI,P,１２０．５\nI,Q,9.5\nJ,P,1.5\n", "utf-8"
    )
    assert read_table(path).numbers("distance").tolist() == [120.5, 9.5, 1.5]


def test_a_zip_archive_is_called_that(tmp_path):
    with zipfile.ZipFile(tmp_path / "plant.zip", "w") as archive:
        archive.writestr("plant.csv", "a,b\n1,2\n")
    with pytest.raises(InputError, match="zip archive.*Unpack"):
        read_table(tmp_path / "plant.zip")
