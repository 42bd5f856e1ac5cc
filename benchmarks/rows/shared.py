"""The rows of what all tasks share."""

from collections.abc import Iterator

from benchmarks.datasets import SEEDS
from benchmarks.jobs import Job
from benchmarks.rows.row import Row, once_timed, seeded


def search() -> Iterator[Row]:
    for name, lead in (("sru", 2), ("Health", 5)):
        race = seeded("ours.search.race", name, timed=SEEDS)
        yield Row(f"{name}, to the same error, s", (race, "ours"), {"stock": (race, "stock")}, lead=lead)
        for what, unit in (("all trials", ", s"), ("error", "")):
            yield Row(f"{name}, {what}{unit}", (race, f"ours, {what}"), {"stock": (race, f"stock, {what}")})


def size() -> Iterator[Row]:
    imports = [Job("ours.interfaces.tensorflow_imports")]
    yield Row("TensorFlow imports by --help, inspect and a mistyped column", (imports, "count"), reach=0)
    yield Row("1M rows x 30 sensors, GiB", ([Job("ours.sensors.large")], "gib"), reach=3)
    yield Row("3,000 wells x 120 months, GiB", ([Job("ours.wells.large")], "gib"), reach=6)
    ours = once_timed("ours.influence.large")
    yield Row("100k nodes and 1M edges, GiB", (ours, "gib"), reach=6)
    yield Row("100k nodes and 1M edges, minutes", (ours, "minutes"), reach=10)


# The usual size of each task's simulated data: rows, wells and nodes.
INTERFACES = [
    Job(f"ours.interfaces.{interface}", (task, times * usual), timed=True)
    for interface in ("command_line", "python")
    for task, usual in (("sensors", 6_000), ("wells", 40), ("influence", 1_000))
    for times in (1, 10)
]
