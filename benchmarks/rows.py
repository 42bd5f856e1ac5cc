"""What is compared with what, and the target for each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchmarks.datasets import NETWORKS, SEEDS, SENSORS
from benchmarks.jobs import Job

_WELL_EXTRAS = ("Arps decline", "wells in band", "field in band")
Figure = tuple[Sequence[Job], str]  # one of these jobs' results: the mean of seeds, or the median of laps


@dataclass(frozen=True)
class Row:
    """The target is a figure of our own to `reach`, or a `lead` over the best peer, as a ratio."""

    title: str
    ours: Figure
    peers: dict[str, Figure] = field(default_factory=dict)
    reach: float | None = None
    lead: float | None = None
    higher_is_better: bool = False
    beside: dict[str, Figure] = field(default_factory=dict)  # shown, but no peer

    def jobs(self) -> list[Job]:
        return [job for jobs, _ in (self.ours, *self.peers.values(), *self.beside.values()) for job in jobs]


def _seeded(function: str, *arguments: object, timed: int = 0) -> list[Job]:
    """The first `timed` seeds are also timed."""
    return [Job(function, (*arguments, seed), seed < timed) for seed in range(SEEDS)]


def _timed(function: str, *arguments: object) -> list[Job]:
    return [Job(function, arguments, timed=True)]


def _laps(function: str, *arguments: object) -> list[Job]:
    """A short timing is taken three times, as one slow spell of the machine can double it."""
    return [Job(function, arguments, timed=True, lap=lap) for lap in range(3)]


def _own(jobs: Sequence[Job], *names: str) -> dict[str, Figure]:
    return {name: (jobs, name) for name in names}


def sensors() -> Iterator[Row]:
    for name, target in zip(SENSORS, (13.1, 6.92, 1.39, 0.0454), strict=True):
        ours = _seeded("ours.sensors.train", name, timed=1)
        peers = {
            "ridge": ([Job("peers.sensors.ridge", (name,))], "rmse"),
            "LightGBM": (_seeded("peers.sensors.boosted", name), "rmse"),
            "NHITS": (_seeded("peers.neural.nhits", name, timed=1), "rmse"),
        }
        beside = {
            "our linear path": (ours, "linear"),
            "last value": (ours, "last value"),
            "in band": (ours, "coverage"),
        }
        yield Row(f"{name}, RMSE", (ours, "dse-cnn-bilstm"), peers, reach=target, beside=beside)
    ours, peers = _seeded("ours.sensors.ett"), {"DLinear": (_seeded("peers.neural.dlinear"), "mse")}
    yield Row(
        "ETTh1 standard, MSE", (ours, "dse-cnn-bilstm"), peers, beside={"our linear path": (ours, "linear")}
    )


def wells() -> Iterator[Row]:
    for name, known, target in (
        ("mars-ursa", "", 2_750),
        ("mars-ursa", "days_on", 1_990),
        ("norne", "", 12_200),
    ):
        ours = _seeded("ours.wells.field", name, known)
        peers = {
            "LightGBM": (_seeded("peers.wells.boosted", name, known), "mae"),
            "last value": (ours, "last value"),
        }
        title = f"{name} with {known} known, MAE" if known else f"{name}, MAE"
        yield Row(title, (ours, "smf-gat"), peers, reach=target, beside=_own(ours, "no edges", *_WELL_EXTRAS))
    ours = _seeded("ours.wells.flood")
    yield Row(
        "simulated flood, MAE",
        (ours, "smf-gat"),
        {"CRM": (_seeded("peers.wells.crm"), "mae")},
        lead=1,
        beside=_own(ours, "last value", *_WELL_EXTRAS),
    )
    yield Row("simulated flood, MAE", (ours, "smf-gat"), {"no edges": (ours, "no edges")}, lead=1.25)
    peers = {"nearness": (ours, "nearness")}
    yield Row("simulated flood, links' Spearman", (ours, "spearman"), peers, higher_is_better=True)


def influence() -> Iterator[Row]:
    targets = {("strength", "R²"): (0.89, 0.90, 0.98, 0.65), ("sir", "τ-b"): (0.95, 0.88, 0.955, 0.965)}
    for (labels, metric), each in targets.items():
        for name, target in zip(NETWORKS, each, strict=False):
            ours = [Job("ours.influence.accuracy", (name, labels))]
            peers = _own([Job("ours.influence.references", (name, labels))], "ridge", "extra trees")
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
    for name in SENSORS:
        peers = {"NHITS": (_timed("peers.neural.nhits", name, 0), "wall")}
        yield Row(f"train {name}, s", (_timed("ours.sensors.train", name, 0), "wall"), peers, lead=2)
    peers = {"NHITS": (_laps("peers.neural.one_forecast", "turbine"), "ms")}
    yield Row("one forecast, ms", (_laps("ours.sensors.one_forecast", "turbine"), "ms"), peers, lead=5)
    ours = _timed("ours.sensors.one_request", "turbine")
    yield Row("one served request, ms", (ours, "ms"), {"bare Keras": (ours, "bare")}, lead=1)
    peers = {"PyG": (_laps("peers.geometric.smf_gat_epoch"), "ms")}
    yield Row("SMF-GAT epoch, ms", (_laps("ours.wells.epoch"), "ms"), peers, lead=2)
    for name, lead in (("Health", 50), ("Bitcoin OTC", 5)):
        ours = _laps("ours.influence.speed", name)
        for model in ("gcn", "has-gnn"):
            peers = {"PyG": (_laps("peers.geometric.steps", name), model)}
            yield Row(f"900 steps of {model}, {name}, s", (ours, model), peers, lead=2)
        peers = {"CyNetDiff": (_timed("peers.epidemics.labels", name), "seconds")}
        yield Row(f"SIR labels, {name}, s", (ours, "labels"), peers, lead=lead)
    yield Row(f"features, {name}, s", (ours, "features"), {"igraph's four": (ours, "igraph")}, lead=1 / 1.5)


def search() -> Iterator[Row]:
    for name, lead in (("sru", 2), ("Health", 5)):
        race = _seeded("ours.search.race", name, timed=SEEDS)
        yield Row(f"{name}, to the same error, s", (race, "ours"), {"stock": (race, "stock")}, lead=lead)
        for what, unit in (("all trials", ", s"), ("error", "")):
            yield Row(f"{name}, {what}{unit}", (race, f"ours, {what}"), {"stock": (race, f"stock, {what}")})


def size() -> Iterator[Row]:
    imports = [Job("ours.interfaces.tensorflow_imports")]
    yield Row("TensorFlow imports by --help, inspect and a mistyped column", (imports, "count"), reach=0)
    yield Row("1M rows x 30 sensors, GiB", ([Job("ours.sensors.large")], "gib"), reach=3)
    yield Row("3,000 wells x 120 months, GiB", ([Job("ours.wells.large")], "gib"), reach=6)
    ours = _timed("ours.influence.large")
    yield Row("100k nodes and 1M edges, GiB", (ours, "gib"), reach=6)
    yield Row("100k nodes and 1M edges, minutes", (ours, "minutes"), reach=10)


SECTIONS = {section.__name__: section for section in (sensors, wells, influence, speed, search, size)}

# The usual size of each task's simulated data: rows, wells and nodes.
INTERFACES = [
    Job(f"ours.interfaces.{interface}", (task, times * usual), timed=True)
    for interface in ("command_line", "python")
    for task, usual in (("sensors", 6_000), ("wells", 40), ("influence", 1_000))
    for times in (1, 10)
]
