"""The sensors task's entry points."""

from pathlib import Path
from typing import Any

from kerasforecast.io.keras_file import load_model
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import read
from kerasforecast.sensors.recipes import RECIPES, SPACES
from kerasforecast.sensors.split import split
from kerasforecast.training.protocol import Job, Plan, Task, Trained


def _job(data: Readings, plan: Plan) -> Job:
    from kerasforecast.sensors.job import SensorJob

    return SensorJob(data, plan)


def _restore(path: Path, state: dict[str, Any]) -> Trained:
    from kerasforecast.sensors.trained import TrainedSensors

    return TrainedSensors(load_model(path), state)


TASK = Task("sensors", SensorOptions, "dse-cnn-bilstm", RECIPES, SPACES, read, _job, _restore, check=split)
