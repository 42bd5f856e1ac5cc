"""The rows of how quickly a trained model answers."""

from collections.abc import Iterator

from benchmarks.rows.row import Row, once_timed, own

SIZES = {"sensors": (6_000, "rows"), "wells": (40, "wells"), "influence": (1_000, "nodes")}


def start() -> Iterator[Row]:
    for task, (size, unit) in SIZES.items():
        ours = once_timed("ours.serving.predict", task, size)
        yield Row(
            f"predict, whole process, {task} ({size:,} {unit}), s",
            (ours, "seconds"),
            own(ours, "import tensorflow"),
            lead=2,
            beside=own(ours, "first call", "MiB"),
        )
