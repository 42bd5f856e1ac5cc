import networkx as nx
import numpy as np
import pytest

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.read import read_graph

ROWS = "\na,a,1\na,b,0.25\nb,c,0.5\n"


def test_a_column_headed_probability_holds_the_chances(read):
    graph = read("source,target,Probability" + ROWS, weighted=False)
    assert graph.chances.tolist() == [1, 0.25, 0.5] and graph.adjacency_chances.tolist() == [0.25, 0.5]
    assert read("source,target,Probability" + ROWS, weighted=False, probability="none").chances is None
    assert read_graph(nx.Graph([(1, 2, {"probability": 0.25})])).chances.tolist() == [0.25, 0.25]


@pytest.mark.parametrize(("header", "column"), [("source,target,weight", "weight"), ("% asym", "3")])
def test_weights_that_could_be_chances_ask(read, header, column):
    for weighted in (False, None):
        with pytest.raises(InputError, match=f"`probability='{column}'`.*`probability='none'`"):
            read(header + ROWS, weighted=weighted)
    assert read(header + ROWS, weighted=False, probability=column).chances.tolist() == [1, 0.25, 0.5]
    for graph in (read(header + ROWS), read(header + ROWS, weighted=None, probability="none")):
        assert graph.chances is None and graph.adjacency_weights.tolist() == [0.25, 0.5]


def test_unused_numbers_are_named(read):
    assert "'weight' are not used" in read("source,target,weight\na,b,2\nb,c,0.5\n", weighted=False).notes[0]
    assert "'calls' are not used" in read("source,target,calls\na,b,2\nb,c,1\n", weighted=None).notes[0]
    assert not read("source,target,weight\na,b,1\nb,c,1.0\n", weighted=False).notes


@pytest.mark.parametrize("cell", ["25", "-0.1", ""])
def test_a_chance_lies_between_0_and_1(read, cell):
    with pytest.raises(InputError, match="line 3 of edges.txt must be a number from 0 to 1"):
        read(f"source,target,probability\na,b,0.5\nb,c,{cell}\n", weighted=False)


def test_a_repeat_is_another_try_but_the_way_back_is_not(read):
    text = "source,target,probability\na,b,0.5\na,b,0.5\nb,c,0.2\nc,b,0.2\n"
    np.testing.assert_allclose(read(text, weighted=False).chances, [0.75, 0.2, 0.2])
    np.testing.assert_allclose(read(text, weighted=False, undirected=True).chances, [0.75, 0.75, 0.2, 0.2])
