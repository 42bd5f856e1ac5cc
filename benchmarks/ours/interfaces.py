"""Seconds for each operation on simulated data, from the command line, from Python and as a SavedModel.

Training is held to two epochs, so that sizes compare. Each measurement has one core.
"""

import gc
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import kerasforecast as kf
from benchmarks.datasets import Setup
from benchmarks.ours.served import caller
from benchmarks.timing import median_ms, seconds
from kerasforecast.cli.simulate import write_simulated
from kerasforecast.runs.tables import write_csv
from kerasforecast.sensors.furnace import furnace
from kerasforecast.serving import graph_cache

LIFE, COUNT = 360, 50  # months of reserves, and nodes to choose
ESTIMATORS: dict[str, Any] = {
    "sensors": kf.SensorForecaster,
    "soft sensor": kf.SensorForecaster,
    "wells": kf.WellForecaster,
    "influence": kf.InfluenceRanker,
}


def _case(task: str, size: int, folder: Any) -> tuple[Any, dict[str, Any]]:
    """The input file, and the task's options."""
    if task == "sensors":
        files = write_simulated("furnace", folder, True, 0, {"rows": size})
        return files["furnace"], {"target": "displacement", "horizon": 12}
    if task == "soft sensor":
        table = furnace(rows=size)["furnace"]
        write_csv(file := Path(folder, "lab.csv"), table.assign(displacement=table["displacement"][::24]))
        return file, {"target": "displacement", "horizon": 0}
    if task == "wells":
        files = write_simulated("waterflood", folder, True, 0, {"wells": size, "months": 60})
        return files["production"], {"wells": files["wells"], "horizon": 3}
    return write_simulated("network", folder, True, 0, {"nodes": size})["edges"], {}


def _run(*words: object, flags: tuple[str, ...] = (), check: bool = True) -> str:
    command = [sys.executable, *flags, "-m", "kerasforecast", *map(str, words)]
    return subprocess.run(command, check=check, capture_output=True, text=True).stderr


def command_line(setup: Setup, task: str, size: int) -> dict[str, float]:
    file, options = _case(task, size, setup.out / f"{task}-{size}-command-line")
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    given, predict = [ESTIMATORS[task].task.name, file, *flags], ["predict", "run", file, "--out"]
    commands = {
        "inspect": ["inspect", *given],
        "train": ["train", *given, "--epochs", 2, "--out", "run"],
        "first predict": [*predict, "first.csv"],
        "predict": [*predict, "later.csv"],
        "backtest": ["backtest", "run", file, "--out", "backtest"],
        "export": ["export", "run"],
    }
    if task == "wells":
        commands["reserves"] = [*predict, "life.csv", "--months", LIFE, "--reserves", "reserves.csv"]
        commands |= {name: [name, "run", file, "--out", f"{name}.csv"] for name in ("links", "plan")}
    elif task == "influence":
        commands["seeds"] = ["seeds", file, "--count", COUNT, "--out", "seeds.csv"]
        commands["immunise"] = ["seeds", file, "--count", COUNT, "--immunise", "--out", "immune.csv"]
    else:
        commands["alarm"] = [*predict, "alarm.csv", "--above", 100, "--quantile", 0.99]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ[graph_cache.VARIABLE] = str(Path(folder, "cache"))
        return {name: seconds(partial(_run, *words)) for name, words in commands.items()}


def python(setup: Setup, task: str, size: int) -> dict[str, float]:
    file, options = _case(task, size, setup.out / f"{task}-{size}-python")
    model = ESTIMATORS[task](**options, epochs=2)
    steps = {
        "inspect": lambda: model.read(file),
        "train": lambda: model.fit(file).save("run"),
        "first predict": lambda: model.predict(file),
        "predict": lambda: model.predict(file),
        "backtest": lambda: model.backtest(file, "backtest"),
        "export": lambda: model.export("saved_models/run"),
    }
    if task == "wells":
        steps["reserves"] = lambda: model.reserves(file, months=LIFE)
        steps |= {"links": lambda: model.links(file), "plan": lambda: model.plan(file, report="plan.html")}
    elif task == "influence":
        steps["seeds"] = lambda: kf.seeds(file, COUNT, compare=True)
        steps["immunise"] = lambda: kf.seeds(file, COUNT, immunise=True, compare=True)
    else:
        steps["alarm"] = lambda: model.predict(file, above=100, quantile=0.99)
    steps["update"] = lambda: model.update(file)  # last, as a fit makes TensorFlow prepare every graph anew
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        found = {}
        for name, step in steps.items():
            gc.collect()  # or a short step pays for the garbage of a long one
            found[name] = seconds(step)
        request = model.trained_.predictor.request(*model._read_new(file, {}))
        return found | {"served, ms": median_ms(caller(Path("saved_models/run/1"), request), 50)}


def tensorflow_imports(setup: Setup) -> dict[str, float]:
    """How many of `--help`, `inspect` and a mistyped column import TensorFlow."""
    file, _ = _case("sensors", 500, setup.out / "small")
    mistyped = ["train", "sensors", file, "--target", "displacment", "--out", file.with_name("run")]
    commands = ["--help"], ["inspect", "sensors", file], mistyped
    logs = [_run(*words, flags=("-X", "importtime"), check=words is not mistyped) for words in commands]
    return {"count": sum(" tensorflow\n" in log for log in logs)}
