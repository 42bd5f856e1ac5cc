"""A whole `predict` process on simulated data, and the import of TensorFlow that it does without."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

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


def predict(setup: Setup, task: str, size: int) -> dict[str, float]:
    file, options = _case(task, size, setup.out / f"{task}-{size}")
    run = setup.out / f"{task}-{size}-run"
    if not run.exists():  # one epoch will do, as the weights' values do not bear on the time
        flags = [word for name, value in options.items() for word in (f"--{name}", value)]
        _process(
            "-m", "kerasforecast", "train", task, file, *flags, "--epochs", 1, "--no-refit", "--out", run
        )
    with tempfile.TemporaryDirectory() as folder:
        os.environ[graph_cache.VARIABLE] = folder
        words = ["-m", "kerasforecast", "predict", run, file, "--out", Path(folder, "out.csv"), "--overwrite"]
        first = _process(*words)[0]
        # In turns, so that a slow spell of the machine falls on both.
        laps = [(*_process(*words), _process("-c", "import tensorflow")[0]) for _ in range(5)]
    medians = map(median, zip(*laps, strict=True))
    return {"first call": first, **dict(zip(("seconds", "MiB", "import tensorflow"), medians, strict=True))}
