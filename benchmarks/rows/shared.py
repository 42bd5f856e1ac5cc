"""The rows of what all tasks share."""

from collections.abc import Iterator
from itertools import product

from benchmarks.jobs import Job
from benchmarks.rows.row import Row, once_timed, own, seeded


def search() -> Iterator[Row]:
    for task, recipe in product(("sensors", "wells", "influence"), ("default", "paper")):
        race, title = seeded("ours.search.race", task, recipe), f"{task}, {recipe}"
        beside = {"share of seeds as good": (race, "as good")}
        yield Row(f"{title}, our best error / stock's", (race, "error"), reach=1, beside=beside)
        beside = own(race, "ours, all trials", "stock, all trials")
        yield Row(f"{title}, to the same error, s", (race, "ours"), own(race, "stock"), lead=2, beside=beside)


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
    Job(f"ours.interfaces.{interface}", (task, times * usual))
    for interface in ("command_line", "python")
    for task, usual in (("sensors", 6_000), ("soft sensor", 6_000), ("wells", 40), ("influence", 1_000))
    for times in (1, 10)
]
