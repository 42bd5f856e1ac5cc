"""Small graphs for the tests."""

import random
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array

from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.reading.read import read


def matrix(edges, size=None):
    size = size or int(np.max(edges)) + 1
    dense = np.zeros((size, size))
    for source, target in edges:
        dense[source, target] = 1
    return csr_array(dense)


def random_matrix(size, chance, seed=0, loops=False):
    dense = np.random.default_rng(seed).random((size, size)) < chance
    return csr_array((dense & (loops | ~np.eye(size, dtype=bool))).astype(float))


def matrices(largest=12, loops=False):
    chances = st.sampled_from([0.05, 0.1, 0.15, 0.2, 0.3, 0.6])
    return st.builds(random_matrix, st.integers(2, largest), chances, st.integers(0, 10**6), st.just(loops))


def as_networkx(adjacency):
    return nx.from_scipy_sparse_array(adjacency, create_using=nx.DiGraph)


def simulated_spread(graph, seeds, runs, spreading="sir"):
    """The mean number reached and its standard error, by each model's definition. Weights are the chances."""
    draw, sizes = random.Random(0).random, []
    out = {node: list(graph.out_edges(node, data="weight")) for node in graph}
    for _ in range(runs):
        reached, pressure, thresholds = list(seeds), Counter(), defaultdict(draw)
        for node in reached:
            for _, other, chance in out[node]:
                pressure[other] += chance
                joins = draw() < chance if spreading == "sir" else pressure[other] >= thresholds[other]
                if joins and other not in reached:
                    reached.append(other)
        sizes.append(len(reached))
    return np.mean(sizes), np.std(sizes) / np.sqrt(runs)


def networks(source, **options):
    return read(source, InfluenceOptions(**options))
