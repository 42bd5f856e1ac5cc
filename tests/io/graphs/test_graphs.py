from collections import Counter

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.sparse import coo_array

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.io.graphs.read import read_graph
from kerasforecast.limits import LIMITS
from tests.io.graphs.helpers import edges_of

GML = """graph [ directed 1 node [ id 1 ] node [ id 2 ] node [ id 3 ]
edge [ source 1 target 2 weight 2 ] edge [ source 2 target 3 weight -1 ]
edge [ source 1 target 2 weight 3 ] ]"""
FILES = {
    "out.konect": "% asym signed\n% 3 3 3\n1 2 2\n2 3 -1\n1 2 3\n",
    "snap.txt.gz": "# Directed graph\n# FromNodeId\tToNodeId\n1\t2\t5\n2\t3\t-1\n",
    "timed.csv": "1,2,5,1289241911.7\n2,3,-1,1289241941.5\n",
    "named.csv": "Weight;To;From\r\n5,0;2;1\r\n-1,0;3;2\r\n",
    "graph.net": "*Vertices 3\n*Arcs\n1 2 5\n2 3 -1\n",
    "graph.mtx.gz": "%%MatrixMarket matrix coordinate integer general\n3 3 2\n1 2 5\n2 3 -1\n",
    "graph.GML": "\ufeff" + GML,
}


@pytest.mark.parametrize("name", FILES)
def test_each_format_gives_the_same_graph(read, name):
    edges = edges_of(read(FILES[name], name))
    assert {(str(a), str(b)): weight for (a, b), weight in edges.items()} == {("1", "2"): 5, ("2", "3"): -1}


@pytest.mark.parametrize("suffix", ["graphml", "gml", "pajek"])
def test_files_from_networkx_keep_their_names_and_isolated_nodes(tmp_path, suffix):
    graph = nx.DiGraph([("ann", "bob", {"weight": 2.5})])
    graph.add_node("007")
    getattr(nx, f"write_{suffix}")(graph, tmp_path / f"graph.{suffix}")
    ours = read_graph(tmp_path / f"graph.{suffix}", weighted=True)
    assert ours.ids.tolist() == ["007", "ann", "bob"]
    assert edges_of(ours) == {("ann", "bob"): 2.5}


def test_python_objects_keep_their_own_ids():
    frame = pd.DataFrame({"source": [10, 2], "target": [2, 0], "weight": [1.5, -2]})
    multi = nx.from_pandas_edgelist(frame, edge_attr=True, create_using=nx.MultiDiGraph)
    named = igraph.Graph.TupleList(frame.itertuples(index=False), directed=True, weights=True)
    sparse = coo_array((frame["weight"], (frame["source"], frame["target"])), shape=(11, 11))
    unnamed = frame.set_axis(range(3), axis=1).set_axis(pd.RangeIndex(3), axis=1)
    for source in (frame, frame.convert_dtypes(), unnamed, multi, named, sparse):
        assert edges_of(read_graph(source, weighted=True)) == {(10, 2): 1.5, (2, 0): -2}
    assert read_graph(nx.DiGraph([((0, 1), (1, 1))])).ids.tolist() == [(0, 1), (1, 1)]


def test_ids_come_back_as_typed(read):
    ids = ["007", "7", "1e3", "NAN", "null", "Иван", "=1+1", "7.0", "#tag", "Max"]
    rows = [f"{a},{b}" for a, b in zip(ids, ids[1:] + ids[:1], strict=True)]
    graph = read("\n".join(["from,to", *rows]))
    assert sorted(graph.ids) == sorted(ids)
    assert len(graph.edges) == len(ids)


@pytest.mark.parametrize("text", ["% sym unweighted\n1 2\n2 2\n", "# Undirected graph: x\n1\t2\n2\t2\n"])
def test_undirected_files_run_both_ways(read, text):
    assert edges_of(read(text)) == {("1", "2"): 1, ("2", "1"): 1, ("2", "2"): 1}


def test_a_blank_end_names_an_isolated_node(read):
    graph = read("source,target\na,b\nc,\nb,a\n")
    assert graph.ids.tolist() == ["a", "b", "c"] and len(graph.edges) == 2
    assert "line 3" in graph.notes[0]


def test_a_line_of_totals_is_no_node(read):
    assert read("source,target,weight\na,b,1\nb,Max,2\nTotal,,3\n").ids.tolist() == ["Max", "a", "b"]


def test_columns_taken_by_position_are_announced(read):
    assert "from column 'follower' to column 'followee'" in read("follower,followee\na,b\nb,c\n").notes[0]
    assert "column '3'" in read("1 2 5\n2 3 1\n").notes[1]
    assert list(read("source,target\na,b\nb,c\n").notes) == []


def test_columns_can_be_named_or_numbered(read):
    text = "airline,a,b,seats\nX,OSL,NAN,3\nY,OSL,NAN,4\n"
    assert edges_of(read(text, source="A", target="b", weight="seats")) == {("OSL", "NAN"): 7}
    assert edges_of(read(text, source="3", target="2", weight="none")) == {("NAN", "OSL"): 2}
    assert len(read("cat,dog\nann,bob\nbob,cy\n", source="1", target="2").edges) == 3
    assert len(read("cat,dog\nann,bob\nbob,cy\n", source="cat", target="dog").edges) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "a.csv"),
        ("a.csv", "source,target\n", "no rows"),
        ("a.csv", "source,target\na,a\n", "only self-loops"),
        ("a.csv", "a\nb\nc\n", "one column"),
        ("a.csv", "source,weight\na,1\nb,2\n", "`source` and `target`"),
        ("a.csv", "airline,a,b,seats\nX,OSL,NAN,3\nY,OSL,NAN,4\n", "`source` and `target`"),
        ("a.csv", "cat,dog\nann,bob\nbob,cy\n", "headings or an edge"),
        ("a.csv", "source,target,rating\na,b,1\nb,c,2\n", "'rating' with `weight`"),
        ("a.csv", "source,target,probability\na,b,0.5\n", "'probability' with `weight`"),
        ("a.net", "*Vertices 90000\n*Matrix\n0 1\n", "the limit is 200,000,000"),
        ("a.csv", "source,target,weight\na,b,1\nb,c,\n", "line 3"),
        ("a.txt", "% bip unweighted\n1 1\n1 2\n", "bipartite"),
        ("a.gml", "graph [ node [ id 1 ] ]", "no edges"),
        ("a.gml", GML[:60], "cannot be read as GML"),
        ("a.graphml", "<graphml><graph>", "cannot be read as GraphML"),
        ("a.net", "*Vertices 900000000\n*Arcs\n1 2\n", "the limit is 2,000,000"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "square"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n9 9 9000000000\n1 2\n", "the limit"),
    ],
)
def test_a_bad_file_gets_its_cause(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)


def test_unused_weights_are_not_read(read):
    assert len(read("source,target,weight\na,b,heavy\nb,c,\n", weighted=False).edges) == 2


@pytest.mark.parametrize("what", ["nodes", "edges"])
@pytest.mark.parametrize("name", ["out.konect", "graph.GML"])
def test_limits(read, monkeypatch, what, name):
    monkeypatch.setitem(LIMITS, what, 2)
    with pytest.raises(InputError, match=f"3 {what}; the limit is 2"):
        read(FILES[name], name)


IDS = st.sampled_from(["0", "00", "1", "10", "9", "a", "A", "NA", "x y", "-1", "节点"])
ROWS = st.lists(st.tuples(IDS, IDS, st.integers(-5, 5)), min_size=1, max_size=25)


def frame(rows):
    return pd.DataFrame(rows, columns=["source", "target", "weight"])


@given(ROWS, st.booleans(), st.booleans())
def test_a_graph_holds_each_distinct_edge_with_its_summed_weight(rows, reverse, undirected):
    assume(any(a != b for a, b, _ in rows))
    expected = Counter()
    for a, b, weight in rows:
        for edge in {(a, b), (b, a)} if undirected else [(b, a) if reverse else (a, b)]:
            expected[edge] += weight
    graph = read_graph(frame(rows), GraphOptions(reverse=reverse, undirected=undirected), weighted=True)
    assert edges_of(graph) == dict(expected) and len(graph.edges) == len(expected)
    assert set(graph.ids) == {node for edge in expected for node in edge}
    assert graph.adjacency.nnz == sum(a != b for a, b in expected)


@given(ROWS, st.randoms())
def test_row_order_and_container_make_no_difference(tmp_path_factory, rows, random):
    assume(any(a != b for a, b, _ in rows))
    shuffled, path = frame(random.sample(rows, len(rows))), tmp_path_factory.mktemp("graph") / "edges.csv"
    shuffled.to_csv(path, index=False)
    others = shuffled, path, nx.from_pandas_edgelist(shuffled, create_using=nx.DiGraph)
    assert {read_graph(other).fingerprint for other in others} == {read_graph(frame(rows)).fingerprint}


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "loops"),
    [
        ("as-saved/routes.csv", 3425, 37595, 1),
        ("as-saved/polblogs.gml", 1490, 19024, 3),
        ("as-saved/polblogs.graphml", 1490, 19024, 3),
        ("as-saved/polblogs.mtx", 1490, 19025, 3),
        ("as-saved/Ragusa16.net", 24, 81, 10),
        ("as-saved/B01.NET", 18, 37, 2),
        ("as-saved/Chesapeake.paj", 39, 177, 1),
        ("as-saved/airlines-sample.gexf", 235, 2594, 0),
        ("networks/out.moreno_health_health", 2539, 12969, 0),
        ("networks/soc-sign-bitcoinotc.csv", 5881, 35592, 0),
        ("networks/Wiki-Vote.txt", 7115, 103689, 0),
    ],
)
def test_real_files(shared_data, name, nodes, edges, loops):
    ends = {"source": "Source airport", "target": "Destination airport"} if "routes" in name else {}
    graph = read_graph(shared_data / name, GraphOptions(**ends))
    assert (len(graph), len(graph.edges), np.sum(graph.with_loops.diagonal())) == (nodes, edges, loops)


@pytest.mark.parametrize(
    "text", ["user1,user2\nann,bob\nbob,cy\n", ",0,1\n0,10,11\n1,11,12\n2,12,10\n", "0,1,1\n0,0,1\n1,0,0\n"]
)
def test_headings_row_numbers_and_matrices_are_not_taken_for_edges(read, text):
    with pytest.raises(InputError, match="`source`"):
        read(text, weighted=False)


@pytest.mark.parametrize(
    ("text", "nodes", "edges"),
    [
        ("#ai,#ml\n#ml,bob\nbob,#ai\nann,bob\nbob,ann\n", 4, 5),
        ("source,target\n1,2.0\n2,1.0\n3,\n", 3, 2),
        ("Source,Target,Type\na,b,Undirected\nb,c,Undirected\n", 3, 4),
        ("user1,user2\nuser3,user4\n", 4, 2),
    ],
)
def test_lists_as_other_programs_save_them(read, text, nodes, edges):
    graph = read(text, weighted=False)
    assert (len(graph), len(graph.edges)) == (nodes, edges)
