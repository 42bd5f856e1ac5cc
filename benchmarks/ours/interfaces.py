"""Seconds for each operation on simulated data, from the command line, from Python and as a SavedModel.

Training is held to two epochs, so that sizes compare.
"""

import subprocess
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from typing import Any

import kerasforecast as kf
from benchmarks.datasets import Setup
from benchmarks.ours.served import caller
from benchmarks.timing import median_ms, seconds
from kerasforecast.cli.simulate import write_simulated

ESTIMATORS = {"sensors": "SensorForecaster", "wells": "WellForecaster", "influence": "InfluenceRanker"}


def _case(task: str, size: int, folder: Any) -> tuple[Any, dict[str, Any]]:
    """The input file, and the task's options."""
    if task == "sensors":
        files = write_simulated("furnace", folder, True, 0, {"rows": size})
        return files["furnace"], {"target": "displacement", "horizon": 12}
    if task == "wells":
        files = write_simulated("waterflood", folder, True, 0, {"wells": size, "months": 60})
        return files["production"], {"wells": files["wells"], "horizon": 3}
    return write_simulated("network", folder, True, 0, {"nodes": size})["edges"], {}


def _run(*words: object, flags: tuple[str, ...] = (), check: bool = True) -> str:
    command = [sys.executable, *flags, "-m", "kerasforecast", *map(str, words)]
    return subprocess.run(command, check=check, capture_output=True, text=True).stderr


def command_line(setup: Setup, task: str, size: int) -> dict[str, float]:
    file, options = _case(task, size, setup.out / f"{task}-{size}")
    flags = [task, file, *(word for name, value in options.items() for word in (f"--{name}", value))]
    model = getattr(kf, ESTIMATORS[task]).task.default_model
    commands = {
        "inspect": flags,
        "train": [*flags, "--epochs", 2, "--out", "run"],
        "predict": ["run", file, "--out", "predicted.csv"],
        "backtest": ["run", file, "--out", "backtest"],
        "compare": [*flags, "--epochs", 2, "--models", model, "--trials", 1, "--seeds", 1, "--out", "search"],
        "export": ["run"],
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        return {name: seconds(lambda name=name: _run(name, *commands[name])) for name in commands}


def python(setup: Setup, task: str, size: int) -> dict[str, float]:
    file, options = _case(task, size, setup.out / f"{task}-{size}")
    smaller, _ = _case(task, size * 9 // 10, setup.out / f"{task}-{size}-smaller")
    model = getattr(kf, ESTIMATORS[task])(**options, epochs=2)
    other_wells = {"wells": smaller.with_name("wells.csv")} if task == "wells" else {}
    steps = {
        "inspect": lambda: model.read(file),
        "import": lambda: import_module(f"kerasforecast.{task}.fitting.job"),
        "train": lambda: model.fit(file),
        "report": lambda: model.save("run"),
        "predict": lambda: model.predict(file),
        "predict, new size": lambda: model.predict(smaller, **other_wells),
        "backtest": lambda: model.backtest(file, "backtest"),
        "compare": lambda: kf.compare(model, file, "search", models=model.config_.model, trials=1, seeds=1),
        "export": lambda: model.export("saved_models/run"),
    }
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        found = {name: seconds(step) for name, step in steps.items()}
        request = model.trained_.predictor.request(
            model.trained_.predictor.read(file, model.options_), model.options_
        )
        return found | {"served, ms": median_ms(caller(Path("saved_models/run/1"), request))}


def tensorflow_imports(setup: Setup) -> dict[str, float]:
    """How many of `--help`, `inspect` and a mistyped column import TensorFlow."""
    file, _ = _case("sensors", 500, setup.out / "small")
    mistyped = ["train", "sensors", file, "--target", "displacment", "--out", file.with_name("run")]
    commands = ["--help"], ["inspect", "sensors", file], mistyped
    logs = [_run(*words, flags=("-X", "importtime"), check=words is not mistyped) for words in commands]
    return {"count": sum(" tensorflow\n" in log for log in logs)}
