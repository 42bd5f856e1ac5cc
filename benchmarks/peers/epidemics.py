import networkx as nx
import numpy as np
from cynetdiff.utils import networkx_to_ic_model

from benchmarks.datasets import SIR_RUNS, Setup
from benchmarks.timing import seconds


def labels(setup: Setup, name: str) -> dict[str, float]:
    """CyNetDiff's mean outbreak from every node."""
    given = np.load(setup.handover("graph", name))
    graph = nx.empty_graph(len(given["labels"]), nx.DiGraph)
    graph.add_edges_from(given["edges"].T.tolist())
    model, _ = networkx_to_ic_model(graph, activation_prob=float(given["infection"]))
    return {
        "seconds": seconds(lambda: [model.compute_marginal_gains([node], [], SIR_RUNS) for node in graph])
    }
