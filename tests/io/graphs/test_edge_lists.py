import itertools

import numpy as np
import pandas as pd
import pytest

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.read import read_graph
from tests.io.graphs.helpers import pairs_of


def lines(pairs, header=""):
    return header + "".join(f"{a} {b}\n" for a, b in pairs)


RING = [(node, (node + step) % 9) for node in range(9) for step in (1, 4)]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Source,Target,Type\na,b,Directed\nb,c,Undirected\nc,d,\n", "ab bc cb cd"),
        ("source,target,directed\na,b,True\nb,c,False\n", "ab bc cb"),
        ("source,target,type\na,b,friend\nb,c,mutual\n", "ab bc"),
        ("% asym dynamic\n1 2 +1 100\n2 3 +1 101\n1 2 -1 102\n", "23"),
        ("% asym dynamic\n1 2 +1 300\n1 2 +1 100\n1 2 -1 200\n", "12"),
        ("% sym dynamic\n1 2 1 1\n2 3 1 2\n2 1 -1 3\n", "23 32"),
        ("% asym signed\n1 2 +1 100\n2 3 -1 101\n", "12 23"),
        ("1 7 5\n2 7 1\n3 8 2\n4 9 2\n", "17 27 38 49"),
    ],
)
def test_what_a_list_says_of_its_edges(read, text, pairs):
    assert pairs_of(read(text, weighted=False)) == pairs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Source,Target,Type\na,b,Undirected\nb,c,Undirceted\n", "line 3 of edges.txt should say whether"),
        ("[1, 2]\n[2, 3]\n", "open brackets"),
        ("Id,Label\n1,ann\n2,bob\n", "Name the columns"),
        ("target,probability\na,0.5\nb,0.2\n", "Name the columns"),
        ("0 2.5 0\n1.5 0 3\n0 1 0\n", "looks like a matrix"),
    ],
)
def test_other_tables_stop(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_counts_above_names_are_no_edge(read):
    assert pairs_of(read("3 2\na b\nb c\n")) == "ab bc"


@pytest.mark.parametrize("counts", ["9 18\n", "12 18\n", "9\n", "18\n", "9\n18\n", "9 9 18\n"])
@pytest.mark.parametrize("weight", ["", " 2"])
def test_counts_at_the_top_are_no_edge(read, counts, weight):
    graph = read(counts + lines(RING).replace("\n", weight + "\n"))
    assert (len(graph), len(graph.edges)) == (9, 18)


@pytest.mark.parametrize("text", ["3 2\n1 2\n2 3\n", "4 3\n3 2\n2 1\n1 3\n", lines(RING[:-1], "9 18\n")])
def test_counts_that_could_be_an_edge_stop(read, text):
    with pytest.raises(InputError, match="could count the nodes"):
        read(text)
    assert len(read(text, source="1", target="2").edges) == text.count("\n")


@pytest.mark.parametrize(
    ("row", "source"),
    [("n{}\tpp\tn{}\n", "1"), ("{} -1 {}\n", "1"), ("e {} {}\n", "2"), ("u{},likes,film{}\n", "1")],
)
def test_a_relation_is_no_node(read, row, source):
    text = "".join(row.format(*pair) for pair in RING)
    with pytest.raises(InputError, match=f"kind of edge.*`source={source}` `target=3`"):
        read(text)
    assert len(read(text, weighted=False, source=source, target="3").edges) == 18


@pytest.mark.parametrize("form", ["1.2000{}E+17", "1,2{}e+12", "12345678901234{}000"])
def test_rounded_ids_stop(read, form):
    with pytest.raises(InputError, match="rounded"):
        read("source;target\n" + "".join(f"{form.format(a)};{form.format(b)}\n" for a, b in RING))


def test_long_ids_are_exact_unless_they_are_floats():
    frame = pd.DataFrame(np.array(RING) * 1001 + 10**18, columns=["source", "target"])
    assert len(read_graph(frame)) == 9
    with pytest.raises(InputError, match="rounded"):
        read_graph(frame.astype(float))


@pytest.mark.parametrize("ids", [range(5, 13), range(12, 4, -1), sorted(map(str, range(5, 13))), "aBcDeFgH"])
def test_pairs_that_are_all_in_order_ask_for_their_direction(read, ids):
    text = lines(itertools.combinations(ids, 2), "source target\n")
    with pytest.raises(InputError, match="`undirected=True`.*`undirected=False`"):
        read(text)
    assert [len(read(text, undirected=said).edges) for said in (False, True)] == [28, 56]
    assert len(read("# Directed graph\n" + text).edges) == 28


def test_chains_and_trees_are_in_order_by_nature(read):
    assert len(read(lines((node // 2, node) for node in range(2, 40))).edges) == 38


@pytest.mark.parametrize(
    "text",
    [
        f"18 9\n{lines(RING)}",
        "| source | target |\n|---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in RING),
        " source | target\n-----+-----\n" + "".join(f" {a} | {b}\n" for a, b in RING) + "(18 rows)\n",
        "#a.py\n# GMT Mon Jan  1 10:00:00 2024\n# \n"
        + "".join(f"{n} {(n + 1) % 9} {(n + 4) % 9}\n" for n in range(9)),
    ],
    ids=["edges counted first", "Markdown", "psql", "networkx's adjacency list"],
)
def test_what_programs_print_around_a_list_is_no_edge(read, text):
    graph = read(text)
    assert (len(graph), {(int(a), int(b)) for a, b in graph.ids[graph.edges]}) == (9, set(RING))


@pytest.mark.parametrize(
    ("text", "advice", "options"),
    [
        (
            lines((f"{100 + row} {a}", b) for row, (a, b) in enumerate(RING)),
            "source=2",
            {"source": "2", "target": "3"},
        ),
        (lines(((f"n{a}", f"n{b}") for a, b in RING), "0 1\n"), "header_row=1", {"header_row": 1}),
    ],
    ids=["times first", "numbered headings"],
)
def test_a_doubtful_list_stops_with_advice_that_works(read, text, advice, options):
    with pytest.raises(InputError, match=advice):
        read(text)
    assert (len(graph := read(text, weighted=False, **options)), len(graph.edges)) == (9, 18)


@pytest.mark.parametrize("name", ["edges.txt", "edges.adjlist"])
def test_a_multiline_adjacency_list_is_refused(read, name):
    with pytest.raises(InputError, match="dict"):
        read("0 2\n1 {}\n2 {}\n1 1\n2 {}\n2 0\n", name)
