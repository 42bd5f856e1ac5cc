"""The sensors task's entry points."""

from collections.abc import Callable
from typing import Any

from kerasforecast.core.protocol import Arrays, Evaluation, Job, Task, TrainedModel, TrainingConfig
from kerasforecast.runs.keras_file import load_model
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.schema import InputSchema, make_schema
from kerasforecast.sensors.inputs.split import split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.predictor import SensorPredictor
from kerasforecast.sensors.reading.read import read
from kerasforecast.sensors.recipes import ADDED, PORTFOLIO, RECIPES, SPACES


def _job(data: Readings, config: TrainingConfig) -> Job:
    from kerasforecast.sensors.fitting.job import SensorJob

    return SensorJob(data, config)


def _backtest(trained: TrainedModel, data: Readings, options: SensorOptions) -> Evaluation:
    from kerasforecast.sensors.scoring.evaluate import backtest

    return backtest(trained, data)


def examples_by_part(data: Readings, config: TrainingConfig) -> tuple[Arrays, Callable[[Any], Any]]:
    """The origins of each part of the split, and how to get the inputs and actual values of some."""
    parts = split(data, config.recipe, config.test_size)
    windows = Windows(data, make_schema(data, parts, config.settings["calendar"]))
    origins = {"train": parts.train, "validation": parts.validation, "test": parts.test}
    return origins, lambda rows: (windows.request(rows), windows.actual(rows))


TASK = Task(
    name="sensors",
    options=SensorOptions,
    default_model="dse-cnn-bilstm",
    recipes=RECIPES,
    spaces=SPACES,
    portfolio=PORTFOLIO,
    added=ADDED,
    read=read,
    check=split,
    job=_job,
    schema=InputSchema,
    predictor=SensorPredictor,
    backtest=_backtest,
    load_model=load_model,
)
