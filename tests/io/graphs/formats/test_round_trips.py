"""Random graphs as networkx and igraph write them, whole and damaged."""

import warnings
from contextlib import suppress

import igraph
import networkx as nx
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.io.graphs.read import read_graph
from tests.io.graphs.helpers import edges_of


def write_sif(graph, path):
    rows = [[node, *["pp"] * bool(graph[node]), *graph[node]] for node in graph]
    path.write_text("\n".join("\t".join(row) for row in rows), "utf-8")


def write_gephi_table(graph, path):
    kind = "Directed" if graph.is_directed() else "Undirected"
    nx.to_pandas_edgelist(graph).assign(Type=kind).to_csv(path, index=False)


def by_igraph(format):
    return lambda graph, path: igraph.Graph.from_networkx(graph, vertex_attr_hashable="name").write(
        str(path), format
    )


WRITERS = {
    "nx.graphml": nx.write_graphml,
    "igraph.graphml": by_igraph("graphml"),
    "nx.gexf": nx.write_gexf,
    "nx.gml": nx.write_gml,
    "igraph.gml": by_igraph("gml"),
    "nx.net": nx.write_pajek,
    "nx.gml.bz2": nx.write_gml,
    "gephi.csv": write_gephi_table,
    "nx.tsv": lambda graph, path: nx.write_edgelist(graph.to_directed(), path, delimiter="\t"),
    "cytoscape.sif": write_sif,
}
IDS = st.sampled_from(["1", "01", "a", "A", "x y", "é", "节点", "<&>", "NA", "[", "*b", "it's"])
EDGES = st.dictionaries(st.tuples(IDS, IDS), st.sampled_from([-2.5, 1, 3, 1e-7]), max_size=12)


def build(edges, directed):
    graph = nx.DiGraph() if directed else nx.Graph()
    graph.add_weighted_edges_from([("s", "t", 2.0), *((*ends, float(w)) for ends, w in edges.items())])
    return graph


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("graphs")


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12)
@given(EDGES, st.booleans())
def test_a_graph_reads_back_the_same(folder, name, edges, directed):
    graph = build(edges, directed)
    WRITERS[name](graph, folder / name)
    expected = {(a, b): 1 if "sif" in name else w for a, b, w in graph.to_directed().edges(data="weight")}
    assert edges_of(read_graph(folder / name, weighted=True)) == expected


@settings(max_examples=12)
@given(EDGES, st.booleans())
def test_a_matrix_reads_back_the_same(folder, edges, directed):
    graph = nx.convert_node_labels_to_integers(build(edges, directed), 1)
    scipy.io.mmwrite(folder / "a.mtx", nx.to_scipy_sparse_array(graph))
    expected = {(a, b): weight for a, b, weight in graph.to_directed().edges(data="weight")}
    assert edges_of(read_graph(folder / "a.mtx", weighted=True)) == expected


PIECES = [
    b"",
    *rb'" [ ] < > / * { ( & # : - 0 9e99 99999999999999999999'.split(),
    b"\n",
    b" ",
    b"\0",
    b"\xff",
]


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES)), min_size=1, max_size=4)
)
def test_a_damaged_file_is_read_or_refused(folder, name, changes):
    WRITERS[name](build({("t", "é"): 1, ("a", "s"): 3}, True), folder / name)
    content = (folder / name).read_bytes()
    for share, length, piece in changes:
        at = int(share * len(content))
        content = content[:at] + piece + content[at + length :]
    (folder / name).write_bytes(content)
    with suppress(InputError), warnings.catch_warnings(action="error"):
        assert len(read_graph(folder / name, GraphOptions(), None).edges) > 0
