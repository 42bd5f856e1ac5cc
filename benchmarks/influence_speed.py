"""Times for the influence task. Run it on a quiet machine.

python benchmarks/influence_speed.py GRAPH...     labels beside CyNetDiff, features beside igraph, 900 steps
python benchmarks/influence_speed.py --large      a simulated 100,000 nodes and a million edges, end to end
"""

import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import kerasforecast as kf
from kerasforecast.influence import centrality, simulator, sir
from kerasforecast.training.protocol import Control

RUNS = 1000


def timed(title: str, work: Callable[[], Any]) -> float:
    start, cpu = time.perf_counter(), time.process_time()
    work()
    seconds = time.perf_counter() - start
    print(f"  {title:28} {seconds:8.2f} s ({time.process_time() - cpu:.2f} s of CPU)", flush=True)
    return seconds


def cynetdiff_labels(adjacency: Any, infection: float) -> Callable[[], Any]:
    import networkx as nx
    from cynetdiff.utils import networkx_to_ic_model

    graph = nx.from_scipy_sparse_array(adjacency, create_using=nx.DiGraph)
    model, _ = networkx_to_ic_model(graph, activation_prob=infection)
    return lambda: [model.compute_marginal_gains([node], [], RUNS) for node in graph]


def beside_peers(path: str) -> None:
    print(path)
    data = kf.InfluenceRanker(labels="strength").read(path)
    network = data.members[0]
    ours = timed("SIR labels", lambda: sir.outbreak_sizes(network.edges, network.epidemic, RUNS))
    theirs = timed("CyNetDiff", cynetdiff_labels(network.edges, network.epidemic.infection))
    print(f"  labels: {theirs / ours:.1f} times as fast")

    graph = centrality.as_igraph(network.edges)
    ours = timed("the paper's features", lambda: network.centralities)
    theirs = timed(
        "igraph's four",
        lambda: (graph.degree(), graph.closeness(mode="in"), graph.betweenness(), graph.pagerank()),
    )
    print(f"  features: {ours / theirs:.2f} times as long")

    for name in ("has-gnn", "gcn"):
        model = kf.InfluenceRanker(model=name, recipe="paper", settings={"patience": 900})
        job = model.task.job(data, model.plan())
        timed(f"900 steps of {name}", lambda job=job: job.fit(Control()))


def large() -> None:
    edges = simulator.network(nodes=100_000, degree=11.0, community=200)["edges"]
    model = kf.InfluenceRanker()
    data = model.read(edges)
    print(data.summary())
    seconds = timed("labels", lambda: data.labels)
    seconds += timed("features", lambda: (data.feature("degree"), data.feature("spread")))
    seconds += timed("training and scoring", lambda: model.fit(data))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{seconds:.0f} s, {peak:.1f} GiB, {len(model.history_['loss'])} epochs",
        *model.evaluation_.verdict,
        sep="\n",
    )


if __name__ == "__main__":
    warm = kf.InfluenceRanker(runs=1).read(simulator.network(nodes=20)["edges"])  # loads the compiled code
    warm.labels, warm.feature("degree")
    if sys.argv[1:] == ["--large"]:
        large()
    else:
        for path in sys.argv[1:]:
            beside_peers(path)
