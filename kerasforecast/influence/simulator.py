"""A simulated social network."""

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.limits import check_limit


def network(
    seed: int = 0, nodes: int = 1000, degree: float = 6.0, community: int = 40, reciprocity: float = 0.3
) -> dict[str, pd.DataFrame]:
    """A directed graph with heavy-tailed degrees and communities, as `edges`: source, target, weight.

    Each node sends about `degree` edges, four in five of them within its community of `community`
    nodes. A share `reciprocity` of ties is returned. Weights run from 1 to 5, and are higher for
    returned ties and within communities.
    """
    if nodes < 2 or degree <= 0 or community < 2 or not 0 <= reciprocity <= 1:
        raise InputError(
            "A network needs 2 nodes, a degree above 0, communities of 2 and a reciprocity of 0 to 1."
        )
    check_limit("nodes", nodes, "The network")
    check_limit("edges", int(nodes * degree), "The network")
    rng = np.random.default_rng(seed)
    sociable = rng.lognormal(0, 0.7, nodes)
    activity, appeal = sociable * rng.lognormal(0, 0.6, (2, nodes))
    ties = max(0, round(nodes * degree / (1 + reciprocity)) - nodes)
    # Every node takes part in a tie, so that the edge list names them all.
    first = rng.choice(nodes, ties + nodes, p=activity / activity.sum())
    first[:nodes] = np.arange(nodes)

    local = rng.random(len(first)) < 0.8
    start = np.where(local, first // community * community, 0)
    end = np.where(local, np.minimum(start + community, nodes), nodes)
    reach = np.append(0, np.cumsum(appeal))
    second = np.searchsorted(reach, rng.uniform(reach[start], reach[end]), side="right") - 1
    second = np.where(second == first, first + 1, second) % nodes
    listens = (np.arange(len(first)) < nodes) & (rng.random(len(first)) < 0.5)
    first, second = np.where(listens, second, first), np.where(listens, first, second)

    returned = rng.random(len(first)) < reciprocity
    weight = 1 + rng.binomial(4, 0.15 + 0.4 * returned + 0.2 * local)
    ids = np.array([f"user{number:0{len(str(nodes))}}" for number in range(1, nodes + 1)], object)
    edges = pd.DataFrame(
        {
            "source": np.append(first, second[returned]),
            "target": np.append(second, first[returned]),
            "weight": np.append(weight, weight[returned]),
        }
    )
    edges = edges.drop_duplicates(["source", "target"]).sort_values(["source", "target"], ignore_index=True)
    return {"edges": edges.assign(source=ids[edges["source"]], target=ids[edges["target"]])}
