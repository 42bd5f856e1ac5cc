import networkx as nx
import numpy as np
import pandas as pd
import pytest

from kerasforecast.errors import InputError
from tests.influence.helpers import networks

EDGES = pd.DataFrame({"source": ["007", "b", "c", "c"], "target": ["b", "c", "007", "d"]})


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "nodes.csv").write_text(text)
        return networks(EDGES, nodes=tmp_path / "nodes.csv", **options).members[0].graph

    return read


@pytest.mark.parametrize("heading", ["Id", "account"])
def test_attributes_follow_the_graphs_order(read, heading):
    graph = read(f"age;{heading};team\n1,5;c;red\n;b;\n30;007;blue\n4;stranger;red\n")
    assert list(graph.attributes) == ["age", "team"]
    np.testing.assert_array_equal(graph.attributes["age"].numbers, [30, np.nan, 1.5, np.nan])
    assert graph.attributes["team"].text.tolist() == ["blue", "", "red", ""]
    assert graph.attributes["team"].numbers is None
    assert "'stranger'" in graph.notes[0] and "no row for 1 node" in graph.notes[1]


def test_the_labels_are_no_attribute(read):
    labels = {"007": 5, "b": 2.5, "c": 1}
    graph = read("node,views,age\n007,5,1\nb,2.5,2\nc,1,3\nd,9,4\n", labels=labels)
    assert list(graph.attributes) == ["age"] and "'views'" in graph.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,age\n7,1\nB,2\n", "not nodes of"),
        ("node,age\nb,1\nc,2\nb,3\n", "another 'age'"),
        ("node\nb\nc\n", "no other columns"),
    ],
)
def test_a_bad_table_gets_its_cause(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_ids_match_whatever_is_invisible():
    graph = nx.DiGraph([("André", "WRO ")])
    nodes = pd.DataFrame({"node": ["WRO", "Andre\u0301"], "age": [1, 2]})
    assert networks(graph, nodes=nodes).members[0].graph.attributes["age"].numbers.tolist() == [2, 1]
