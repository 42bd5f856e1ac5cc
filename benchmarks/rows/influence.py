"""The rows of influence."""

from collections.abc import Iterator

from benchmarks.datasets import NETWORKS
from benchmarks.jobs import Job
from benchmarks.rows.row import Row, laps, once_timed, own

UNSEEN = ("Wiki-Vote", "Gnutella", "grqc")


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
    yield from unseen()
    yield from observed()


def unseen() -> Iterator[Row]:
    ours = [Job("ours.influence.transfer")]
    for name in UNSEEN:
        peers = {"our spread feature": (ours, f"{name} spread")}
        beside = {"out-degree": (ours, f"{name} out_degree")}
        yield Row(f"{name}, unseen, sir, τ-b", (ours, f"{name} ours"), peers, None, 0.9999, True, beside)
        peers = {"our spread feature": (ours, f"{name} spread error")}
        yield Row(f"{name}, unseen, sir, MAE, % of the mean", (ours, f"{name} ours error"), peers, lead=1)


def observed() -> Iterator[Row]:
    for name, target in (("chameleon", 0.79), ("twitch", 0.75)):
        ours = [Job("ours.influence.observed", (name,))]
        peers = own([Job("ours.influence.observed_references", (name,))], "extra trees", "with labels")
        beside = {
            "our mlp": (ours, "mlp"),
            "our digcn": (ours, "digcn"),
            "our sd": (ours, "has-gnn sd"),
            "its report": (ours, "report"),
            "its band, %": (ours, "band"),
        }
        yield Row(f"{name}, observed, R²", (ours, "has-gnn"), peers, target, None, True, beside)
        for part, title in {"graph": "graph layers", "heat": "heat", "network": "trained network"}.items():
            yield Row(f"{name}, R² from the {title}", (ours, part), beside={"sd": (ours, f"{part} sd")})
    ours = [Job("ours.influence.chances")]
    for key, title, target in (
        ("simulated", "its own chances", 0.95),
        ("table", "150 labels", 0.94),
        ("as weights", "150 labels, chances as weights", 0.94),
    ):
        yield Row(f"congress, {title}, τ-b", (ours, key), own(ours, "out-weights"), target, None, True)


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
    yield Row("ranking 10x the nodes, times as long", (laps("ours.influence.growth"), "times"), reach=12)
