"""What was said of the training file must not spoil a later file that was saved otherwise."""

import warnings
from types import SimpleNamespace

import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.influence.reading import read as networks
from kerasforecast.sensors.reading import read as reading
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field


@pytest.fixture
def later(tmp_path):
    """Reads a file as `predict` does, for an estimator that has options but no network."""

    def read(estimator, reader, content, **options):
        path = tmp_path / "later"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        estimator.options_, estimator.trained_ = (
            estimator._options(),
            SimpleNamespace(predictor=SimpleNamespace(read=reader)),
        )
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always", kf.DataWarning)
            return estimator._read_new(path, options)[0], " ".join(str(note.message) for note in said)

    return read


@pytest.fixture
def plant(later):
    def read(content, now=None, **trained_with):
        model = kf.SensorForecaster(target="y", series="line", **trained_with)
        first = pd.DataFrame({"time": ["2024-01-01", "2024-01-02"], "line": "a", "y": [1, 2], "u": [3, 4]})
        like = model.read(first)
        return later(model, lambda s, o: reading.read(s, o, (like.columns, like.clock)), content, **now or {})

    return read


def rows(separator, y, u=("1", "2"), line="a"):
    cells = [("time", "line", "y", "u"), *zip(["2024-02-01", "2024-02-02"], [line] * 2, y, u, strict=True)]
    return "".join(separator.join(row) + "\n" for row in cells)


@pytest.mark.parametrize(
    ("content", "decimal", "first", "is_said"),
    [
        (rows(",", ["1.25", "2.5"]), ",", 1.25, False),
        (rows(";", ["1,25", "2,5"]), ".", 1.25, False),
        (rows(";", ["1,250", "2,500"], ["0,5", "1"]), ",", 1.25, False),
        (rows(",", ["1.250", "2.500"], ["0.5", "1"]), ",", 1.25, True),
        (rows(";", ["1,250", "2,500"]), ",", 1.25, True),
        (rows(";", ["1,250", "2,500"]), ".", 1250, True),
        (rows("\t", ["1.250", "2.500"]), ",", 1250, True),
    ],
)
def test_the_trained_decimal_mark_counts_only_in_doubt(plant, content, decimal, first, is_said):
    readings, said = plant(content, decimal=decimal)
    assert (readings.frame["y"][0], "`decimal`" in said) == (first, is_said)


def test_a_plain_csv_file_is_not_multiplied_by_a_thousand(plant):
    content = rows(",", ["1.250", "2.500"])
    with pytest.raises(kf.InputError, match="'1.250'.*line 2.*`decimal="):
        plant(content, decimal=",")
    readings, said = plant(content, {"decimal": "."}, decimal=",")
    assert (readings.frame["y"][0], said) == (1.25, "")


@pytest.mark.parametrize(
    ("trained", "now"),
    [("cp1250", "cp1250"), ("cp1250", "utf-8"), ("cp1250", "utf-16"), ("utf-16-be", "utf-16-be")],
)
def test_names_survive_another_encoding(plant, trained, now):
    content = rows(",", "12", line="Plzeň").encode(now)
    assert plant(content, encoding=trained)[0].series_names == ["Plzeň"]
    assert plant(content, encoding=trained, header_row=2)[0].series_names == ["Plzeň"]


def test_a_later_workbook_may_call_its_sheet_otherwise(plant, tmp_path):
    table = pd.DataFrame({"time": ["2024-02-01", "2024-02-02"], "line": "a", "y": [1.125, 2], "u": 3})
    table.to_excel(tmp_path / "one.xlsx", sheet_name="February", index=False)
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        table.assign(y=0).to_excel(book, sheet_name="Other", index=False)
        table.to_excel(book, sheet_name="Data", index=False)
    for name in ("one.xlsx", "two.xlsx"):
        content = (tmp_path / name).read_bytes()
        assert plant(content, sheet="Data", header_row=2, decimal=",")[0].frame["y"][0] == 1.125


def test_a_mistake_in_a_later_file_is_named_however_it_was_saved(plant):
    for separator in ",;":
        with pytest.raises(kf.InputError, match="no column 'u'"):
            plant(rows(separator, "12").replace("u", "v"), separator=";")


def test_an_edge_list_loses_no_edges_to_the_trained_header_row(later):
    for title in ("", "Friends\nof mine\nwho,whom\n"):
        read, _ = later(kf.InfluenceRanker(header_row=3), networks.read, title + "1,2\n2,3\n3,4\n4,1\n4,2\n")
        assert read.summary()["edges"] == 5


def test_an_edge_list_that_two_separators_fit_is_pointed_out(later):
    _, said = later(kf.InfluenceRanker(separator=","), networks.read, "1;2;0,5\n2;3;0,5\n3;1;0,5\n")
    assert "`separator`" in said


def test_wells_and_their_plan_may_each_be_saved_otherwise(later, tmp_path):
    model = kf.WellForecaster(known="injection", decimal=",", encoding="cp1251", day_first=True)
    text = "well,date,oil,injection\nСкв,12/31/2019,1.5,0\nСкв,01/31/2020,2.5,7\n"
    like = model.read(pd.DataFrame({"well": "a", "date": ["2020-01", "2020-02"], "oil": 1, "injection": 1}))
    field, _ = later(model, lambda s, o: reread_field(s, o, like.columns, like.locations, 1), text)
    assert (field.wells, field.column("oil").tolist()) == (["Скв"], [[1.5, 2.5]])
    (tmp_path / "plan.csv").write_text("well,date,injection\nСкв,02/29/2020,7.5\n", "utf-8")
    assert read_plan(tmp_path / "plan.csv", field)[1].item() == 7.5
