"""The influence task's entry points. Each imports what it needs, so that `--help` stays quick."""

from pathlib import Path
from typing import Any

from kerasforecast.core.protocol import Data, Job, Predictor, Task, TrainingConfig
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.recipes import RECIPES, SPACES
from kerasforecast.runs.keras_file import load_model


def _read(source: Any, options: InfluenceOptions) -> Data:
    from kerasforecast.influence.reading.read import read

    return read(source, options)


def _check(data: Any, recipe: str, test_size: float | None) -> None:
    from kerasforecast.influence.inputs.split import check_one_graph, split_nodes

    check_one_graph(data, recipe == "paper")
    split_nodes(data, test_size, 0)


def _job(data: Any, plan: TrainingConfig) -> Job:
    from kerasforecast.influence.fitting.job import InfluenceJob

    return InfluenceJob(data, plan)


def _restore(path: Path, state: dict[str, Any]) -> Predictor:
    from kerasforecast.influence.predictor import InfluencePredictor

    return InfluencePredictor(load_model(path), state)


TASK = Task("influence", InfluenceOptions, "has-gnn", RECIPES, SPACES, _read, _job, _restore, _check)
