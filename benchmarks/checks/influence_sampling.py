"""How far sampled centralities lie from the exact ones.

python benchmarks/checks/influence_sampling.py GRAPH...
"""

import sys

import numpy as np
from scipy.stats import spearmanr

from kerasforecast.influence import centrality
from kerasforecast.io.graphs import read_graph

centrality.EXACT_WORK = 0  # sample even a graph that is small enough to be done exactly

for path in sys.argv[1:]:
    adjacency = read_graph(path).adjacency
    graph, pivots = centrality.as_igraph(adjacency), centrality.pivots_for(adjacency)
    pairs = {
        "closeness": (centrality.closeness(graph), centrality.closeness(graph, pivots)),
        "betweenness": (centrality.betweenness(graph), centrality.betweenness(graph, pivots)),
        "out_closeness": (centrality.out_closeness(graph), centrality.out_closeness(graph, sampled=True)),
    }
    for name, (exact, sampled) in pairs.items():
        error = np.abs(sampled - exact).sum() / exact.sum()
        rho = spearmanr(exact, sampled).statistic
        print(f"{path} {name:14} error {error:.1%} of the mean, Spearman {rho:.3f}")
