"""The estimator of each task, and opening a run of any of them."""

from pathlib import Path

import kerasforecast
from kerasforecast.errors import InputError
from kerasforecast.estimators.base import Estimator
from kerasforecast.runs import run_folder

TASKS = {"sensors": "SensorForecaster", "wells": "WellForecaster", "influence": "InfluenceRanker"}


def estimator_class(task: str) -> type[Estimator]:
    return getattr(kerasforecast, TASKS[task])


def load(path: str | Path) -> Estimator:
    """Open a run folder. No code in it is executed."""
    path = Path(path)
    manifest = run_folder.read_manifest(path)
    if manifest.get("task") not in TASKS:
        raise InputError(f"{path} is a run of an unknown task, {manifest.get('task')!r}.")
    return estimator_class(manifest["task"]).restore(path, manifest)
