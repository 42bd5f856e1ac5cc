"""The rows of influence."""

from collections.abc import Iterator

from benchmarks.datasets import NETWORKS
from benchmarks.jobs import Job
from benchmarks.rows.row import Row, laps, once_timed, own


def accuracy() -> Iterator[Row]:
    targets = {("strength", "R²"): (0.89, 0.90, 0.98, 0.65), ("sir", "τ-b"): (0.95, 0.88, 0.955, 0.965)}
    for (labels, metric), each in targets.items():
        for name, target in zip(NETWORKS, each, strict=False):
            ours = [Job("ours.influence.accuracy", (name, labels))]
            peers = own([Job("ours.influence.references", (name, labels))], "ridge", "extra trees")
            beside = {
                "our mlp": (ours, "mlp"),
                "our linear path": (ours, "linear"),
                "our sd": (ours, "spread"),
            }
            yield Row(f"{name}, {labels}, {metric}", (ours, "has-gnn"), peers, target, None, True, beside)
    ours = [Job("ours.influence.transfer")]
    for name in list(NETWORKS)[4:]:
        peers, beside = (
            {"out-degree": (ours, f"{name} out_degree")},
            {"our spread feature": (ours, f"{name} spread")},
        )
        yield Row(f"{name}, unseen, sir, τ-b", (ours, name), peers, 0.88, None, True, beside)


def speed() -> Iterator[Row]:
    for name, lead in (("Health", 50), ("Bitcoin OTC", 5)):
        ours = laps("ours.influence.speed", name)
        for model in ("gcn", "has-gnn"):
            peers = {"PyG": (laps("peers.geometric.steps", name), model)}
            yield Row(f"900 steps of {model}, {name}, s", (ours, model), peers, lead=2)
        peers = {"CyNetDiff": (once_timed("peers.epidemics.labels", name), "seconds")}
        yield Row(f"SIR labels, {name}, s", (ours, "labels"), peers, lead=lead)
    peers = {"igraph's four": (laps("peers.centralities.four", name), "seconds")}
    yield Row(f"features, {name}, s", (ours, "features"), peers, lead=1 / 1.5)
