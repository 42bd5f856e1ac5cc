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
    """Open a run folder, as a fitted estimator of its task. No code in it is executed.

    Args:
        path: a folder that `save`, `train` or `compare` wrote, with this release or an earlier one.

    Example:
        >>> import kerasforecast as kf
        >>> kf.load("run").predict("plant.csv")  # doctest: +SKIP
    """
    path = Path(path)
    manifest = run_folder.read_manifest(path)
    if str(manifest.get("task")) not in TASKS:
        raise InputError(f"{path} is a run of an unknown task, {manifest.get('task')!r}.")
    return estimator_class(manifest["task"])._restore(path, manifest)
