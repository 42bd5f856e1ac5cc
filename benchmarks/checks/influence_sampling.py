"""How far sampled centralities lie from the exact ones.

python benchmarks/checks/influence_sampling.py GRAPH...
"""

import sys

import numpy as np
from scipy.stats import spearmanr

from kerasforecast.influence.algorithms.centrality import Distances
from kerasforecast.io.graphs.read import read_graph

for path in sys.argv[1:]:
    whole, part = (Distances(read_graph(path).adjacency) for _ in range(2))
    whole.sampled, part.sampled = False, True
    for name in ("closeness", "betweenness", "out_closeness"):
        exact, sampled = getattr(whole, name)(), getattr(part, name)()
        error = np.abs(sampled - exact).sum() / exact.sum()
        rho = spearmanr(exact, sampled).statistic
        print(f"{path} {name:14} error {error:.1%} of the mean, Spearman {rho:.3f}")
