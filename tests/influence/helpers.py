"""Small graphs for the tests."""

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


def networks(source, **options):
    return read(source, InfluenceOptions(**options))
