import networkx as nx
import numpy as np
from cynetdiff.utils import networkx_to_ic_model
from pynetim import IMGraph, IMMAlgorithm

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


def imm(setup: Setup, file: str, chance: float) -> dict[str, float]:
    """pynetim's IMM at ε 0.1, and the nodes that its seeds and ours reach."""
    graph, ours = _handed_over(setup, file, False)
    theirs: list[int] = []
    network = IMGraph(list(graph.edges), weights=chance, renumber=False)
    algorithm = IMMAlgorithm(network, "IC", epsilon=0.1, random_seed=setup.draw(0))
    took = seconds(lambda: theirs.extend(algorithm.run(len(ours))))
    model, _ = networkx_to_ic_model(graph, activation_prob=chance, rng=0)
    runs = 200_000_000 // len(graph.edges)
    spreads = (model.compute_marginal_gains(nodes, [], runs)[0] for nodes in (ours, theirs))
    return {"seconds": took, **dict(zip(("ours", "IMM"), spreads, strict=True))}


def immunised(setup: Setup, file: str, chance: float) -> dict[str, float]:
    """The mean outbreak from a random node. One that starts at an immune node has no cases."""
    graph, ours = _handed_over(setup, file, True)
    left = graph.copy()
    for _ in ours:
        left.remove_node(max(left, key=left.degree))
    found = {}
    for name, part in {
        "before": graph,
        "ours": graph.subgraph(set(graph) - set(ours)),
        "highest remaining degree": left,
    }.items():
        model, _ = networkx_to_ic_model(nx.DiGraph(part), activation_prob=chance, rng=0)
        sizes = [model.compute_marginal_gains([node], [], SIR_RUNS)[0] for node in range(len(part))]
        found[name] = sum(sizes) / len(graph)
    return found


def _handed_over(setup: Setup, file: str, immunise: bool) -> tuple[nx.DiGraph, list[int]]:
    given = np.load(setup.handover("seeds", file, immunise))
    graph = nx.empty_graph(int(given["size"]), nx.DiGraph)
    graph.add_edges_from(given["edges"].tolist())
    return graph, given["nodes"].tolist()
