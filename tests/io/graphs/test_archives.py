import io
import lzma
import tarfile
import zipfile

import pandas as pd
import pytest

from kerasforecast.errors import InputError
from kerasforecast.io.graphs import files
from kerasforecast.limits import LIMITS
from tests.io.graphs.helpers import pairs_of

AB, BC = "source,target\na,b\n", "source,target\nb,c\n"


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:bz2") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "members",
    [
        {"net/data.csv": AB, "__MACOSX/net/._data.csv": "x", "README.txt": "x"},
        {"karate.txt": "About it", "karate.gml": "graph [ directed 1 edge [ source a target b ] ]"},
        {"x/meta.x": "name: x", "x/out.x": "% asym\na b\n", "x/ent.x.name": "ann"},
        {"nodes.csv": "id\na\n", "../../edges.csv": AB},
    ],
)
def test_the_graph_is_found_in_an_archive(read, pack, members):
    assert pairs_of(read(pack(members), "download")) == "ab"


def test_an_archive_of_several_graphs_asks_which(read):
    project = "".join(
        f"*Network {name}\n*Vertices 2\n*Arcs\n{arc}\n" for name, arc in (("x", "1 2"), ("y", "2 1"))
    )
    content = zipped({"d/one.csv": AB, "d/two.csv": BC, "d/a.paj": project, "d/b.net": project})
    with pytest.raises(InputError, match="holds 4 networks: 1 'd/one.csv', 2 'd/two.csv'"):
        read(content, "a.zip")
    assert pairs_of(read(content, "a.zip", network="two.csv")) == "bc"
    assert pairs_of(read(content, "a.zip", network=["a.paj", "y"])) == "21"


def test_xz_and_workbooks(read):
    assert pairs_of(read(lzma.compress(AB.encode()), "a.csv.xz")) == "ab"
    pd.read_csv(io.StringIO(AB)).to_excel(workbook := io.BytesIO(), index=False)
    assert pairs_of(read(workbook.getvalue(), "a.xlsx")) == "ab"


@pytest.mark.parametrize("pack", [zipped, tarred, lambda members: lzma.compress(members["a.csv"].encode())])
def test_an_archive_that_swells_or_is_cut_off_is_refused(read, monkeypatch, pack):
    content = pack({"a.csv": AB * 1000})
    with pytest.raises(InputError):
        read(content[:-40], "a")
    monkeypatch.setitem(LIMITS, "edges", 10)
    monkeypatch.setattr(files, "BLOCK", 100)
    with pytest.raises(InputError, match="too large"):
        read(content, "a")
