"""Our sets of nodes. They are handed to the peers' side, where CyNetDiff scores them."""

import numpy as np

from benchmarks.datasets import Setup
from benchmarks.timing import seconds
from kerasforecast.estimators.seeds import seeds
from kerasforecast.influence import simulator
from kerasforecast.io.graphs.read import read_graph


def choose(setup: Setup, file: str, chance: float, count: int, immunise: bool) -> dict[str, float]:
    """The seconds include our own simulation of the spread, but not the loading of compiled code."""
    adjacency = read_graph(setup.data / "networks" / file).adjacency
    seeds(simulator.network(nodes=20)["edges"], 2, immunise=immunise, runs=8)
    found = []
    took = seconds(
        lambda: found.append(seeds(adjacency, count, immunise=immunise, infection=chance, seed=setup.draw(0)))
    )
    np.savez(
        setup.handover("seeds", file, immunise),
        edges=np.column_stack(adjacency.nonzero()),
        size=adjacency.shape[0],
        nodes=found[0]["node"],
    )
    return {"seconds": took}


def large(setup: Setup, immunise: bool) -> dict[str, float]:
    """100,000 simulated nodes and a million edges, with the comparisons that the command prints."""
    edges = simulator.network(setup.draw(0), nodes=100_000, degree=11.0, community=200)["edges"]
    return {"seconds": seconds(lambda: seeds(edges, 50, immunise=immunise, compare=True))}
