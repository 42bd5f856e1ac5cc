"""The sensors' rows."""

from collections.abc import Iterator

from benchmarks.datasets import SENSORS
from benchmarks.jobs import Job
from benchmarks.rows.row import Row, laps, once_timed, seeded


def accuracy() -> Iterator[Row]:
    for name, target in zip(SENSORS, (13.1, 6.92, 1.39, 0.0454), strict=True):
        ours = seeded("ours.sensors.train", name, timed=1)
        peers = {
            "ridge": ([Job("peers.sensors.ridge", (name,))], "rmse"),
            "LightGBM": (seeded("peers.sensors.boosted", name), "rmse"),
            "NHITS": (seeded("peers.neural.nhits", name, timed=1), "rmse"),
        }
        beside = {
            "our linear path": (ours, "linear"),
            "last value": (ours, "last value"),
            "in band": (ours, "coverage"),
        }
        yield Row(f"{name}, RMSE", (ours, "dse-cnn-bilstm"), peers, reach=target, beside=beside)
    ours, peers = seeded("ours.sensors.ett"), {"DLinear": (seeded("peers.neural.dlinear"), "mse")}
    yield Row(
        "ETTh1 standard, MSE", (ours, "dse-cnn-bilstm"), peers, beside={"our linear path": (ours, "linear")}
    )


def speed() -> Iterator[Row]:
    for name in SENSORS:
        peers = {"NHITS": (once_timed("peers.neural.nhits", name, 0), "wall")}
        yield Row(f"train {name}, s", (once_timed("ours.sensors.train", name, 0), "wall"), peers, lead=2)
    peers = {"NHITS": (laps("peers.neural.one_forecast", "turbine"), "ms")}
    yield Row("one forecast, ms", (laps("ours.sensors.one_forecast", "turbine"), "ms"), peers, lead=5)
    ours = once_timed("ours.sensors.one_request", "turbine")
    yield Row("one served request, ms", (ours, "ms"), {"bare Keras": (ours, "bare")}, lead=1)
