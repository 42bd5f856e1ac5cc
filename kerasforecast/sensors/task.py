"""The sensors task's entry points."""

from pathlib import Path
from typing import Any

from kerasforecast.core.protocol import Job, Predictor, Task, TrainingConfig
from kerasforecast.runs.keras_file import load_model
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.split import split
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.read import read
from kerasforecast.sensors.recipes import RECIPES, SPACES


def _job(data: Readings, plan: TrainingConfig) -> Job:
    from kerasforecast.sensors.fitting.job import SensorJob

    return SensorJob(data, plan)


def _restore(path: Path, state: dict[str, Any]) -> Predictor:
    from kerasforecast.sensors.predictor import SensorPredictor

    return SensorPredictor(load_model(path), state)


TASK = Task("sensors", SensorOptions, "dse-cnn-bilstm", RECIPES, SPACES, read, _job, _restore, check=split)
