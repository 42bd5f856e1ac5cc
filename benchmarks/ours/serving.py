"""A whole `predict` process on simulated data, and the import of TensorFlow that it does without."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.datasets import Setup
from benchmarks.ours.interfaces import _case
from kerasforecast.serving import graph_cache


def _process(*words: object) -> tuple[float, float]:
    """Its seconds, and its peak MiB."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if code := os.waitstatus_to_exitcode(status):
        raise subprocess.CalledProcessError(code, child.args)
    return time.perf_counter() - start, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


def _median_of_three(*words: object) -> dict[str, float]:
    return dict(zip(("seconds", "MiB"), sorted(_process(*words) for _ in range(3))[1], strict=True))


def bare_import(setup: Setup) -> dict[str, float]:
    return _median_of_three("-c", "import tensorflow")


def train(setup: Setup, task: str, size: int) -> dict[str, float]:
    """One epoch will do, as the weights' values do not bear on the time."""
    file, options = _case(task, size, setup.out / f"{task}-{size}")
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    flags += ["--epochs", 1, "--no-refit", "--out", _run(setup, task, size), "--overwrite"]
    return {"train": _process("-m", "kerasforecast", "train", task, file, *flags)[0]}


def predict(setup: Setup, task: str, size: int) -> dict[str, float]:
    file, _ = _case(task, size, setup.out / f"{task}-{size}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ[graph_cache.VARIABLE] = folder
        words = ["-m", "kerasforecast", "predict", _run(setup, task, size), file]
        words += ["--out", Path(folder, "predicted.csv"), "--overwrite"]
        return {"first call": _process(*words)[0], **_median_of_three(*words)}


def _run(setup: Setup, task: str, size: int) -> Path:
    return setup.out / f"{task}-{size}-run"
