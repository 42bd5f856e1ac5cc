import igraph
import numpy as np

from benchmarks.datasets import Setup
from benchmarks.timing import seconds


def four(setup: Setup, name: str) -> dict[str, float]:
    """Those of the paper's five centralities that igraph has."""
    with np.load(setup.handover("graph", name)) as arrays:
        graph = igraph.Graph(len(arrays["labels"]), arrays["edges"].T.tolist(), directed=True)
    return {
        "seconds": seconds(
            lambda: (graph.degree(), graph.closeness(mode="in"), graph.betweenness(), graph.pagerank())
        )
    }
