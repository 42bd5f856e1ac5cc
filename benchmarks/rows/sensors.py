"""The sensors' rows."""

from collections.abc import Iterator

from benchmarks.datasets import PLANTS, SENSORS
from benchmarks.jobs import Job
from benchmarks.rows.row import Row, laps, once_timed, own, seeded

MODEL, DECODER = "dse-cnn-bilstm", "attention-seq2seq"
RMSE = {"steel": 13.1, "turbine": 6.78, "ETTh1": 1.375, "sru": 0.0428, "debutanizer": 0.032}
SOFT_RMSE = {"turbine": 5.9, "sru": 0.034, "debutanizer": 0.046}


def _forecasts(name: str, model: str = MODEL) -> list[Job]:
    return seeded("ours.plant.forecasts", name, model)


def accuracy() -> Iterator[Row]:
    for name, target in RMSE.items():
        ours = _forecasts(name)
        peers = {
            "ridge": ([Job("peers.sensors.ridge", (name,))], "rmse"),
            "LightGBM": (seeded("peers.sensors.boosted", name), "rmse"),
        }
        if name in SENSORS:
            peers["NHITS"] = seeded("peers.neural.nhits", name, timed=1), "rmse"
        yield Row(
            f"{name}, RMSE", (ours, "rmse"), peers, reach=target, beside=own(ours, "our ridge", "last value")
        )
    ours = _forecasts("furnace")
    yield Row("simulated furnace, RMSE", (ours, "rmse"), own(ours, "our ridge"), lead=1 / 0.88)
    for name in RMSE:
        peers = {"Chronos-2": ([Job("peers.pretrained.chronos", (name,))], "quantile loss")}
        yield Row(f"{name}, quantile loss", (_forecasts(name), "quantile loss"), peers, lead=1)
    ours, peers = seeded("ours.sensors.ett"), {"DLinear": (seeded("peers.neural.dlinear"), "mse")}
    yield Row(
        "ETTh1 standard, MSE", (ours, MODEL), peers, reach=0.367, beside={"our ridge": (ours, "linear")}
    )


def running_plant() -> Iterator[Row]:
    for name in PLANTS:
        ours = _forecasts(name)
        beside = own(ours, "held", *["held while it runs"] * (name == "boiler"))
        yield Row(f"{name}, 80% band, off by", (ours, "off"), reach=0.05, beside=beside)
        yield Row(
            f"{name}, 95% band, off by", (ours, "wide off"), reach=0.03, beside={"held": (ours, "wide held")}
        )
    weeks = _forecasts("boiler"), "good weeks"
    yield Row("boiler, weeks in which the band held 65%", weeks, reach=0.9, higher_is_better=True)
    for name in RMSE:
        ours = _forecasts(name)
        beside = own(ours, "flagged", "RMSE when dead", "last value when dead")
        yield Row(
            f"{name}, dead target, in band",
            (ours, "held when dead"),
            reach=0.7,
            higher_is_better=True,
            beside=beside,
        )
    ours, peers = seeded("ours.plant.batches"), {"LightGBM": (seeded("peers.sensors.batches"), "rmse")}
    yield Row("nylon batches, RMSE", (ours, "rmse"), peers, reach=94, beside=own(ours, "held"))
    for name, target in SOFT_RMSE.items():
        ours, theirs = seeded("ours.plant.soft_sensor", name), [Job("peers.sensors.soft_sensor", (name,))]
        peers = own(theirs, "ridge", "LightGBM") | own(ours, "last sample")
        yield Row(
            f"{name}, soft sensor, RMSE",
            (ours, "rmse"),
            peers,
            reach=target,
            beside=own(ours, "worst age", "held"),
        )


def ablation() -> Iterator[Row]:
    parts = "our ridge", "+ one member", "+ five members", "ridge + network alone"
    for model in (MODEL, DECODER):
        for name in [*RMSE, "furnace"]:
            ours = _forecasts(name, model)
            yield Row(f"{name}, {model}, RMSE", (ours, "rmse"), beside=own(ours, *parts))


def speed() -> Iterator[Row]:
    for name in SENSORS:
        peers = {"NHITS": (once_timed("peers.neural.nhits", name, 0), "wall")}
        yield Row(f"train {name}, s", (once_timed("ours.sensors.train", name, 0), "wall"), peers, lead=2)
    peers = {"NHITS": (laps("peers.neural.one_forecast", "turbine"), "ms")}
    yield Row("one forecast, ms", (laps("ours.sensors.one_forecast", "turbine"), "ms"), peers, lead=5)
    ours = once_timed("ours.sensors.one_request", "turbine")
    yield Row("one served request, ms", (ours, "ms"), reach=2, beside={"bare Keras": (ours, "bare")})
    yield Row("train 30 targets, s", (once_timed("ours.sensors.many_targets"), "wall"), reach=60)
