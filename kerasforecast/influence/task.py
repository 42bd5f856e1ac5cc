"""The influence task's entry points."""

from typing import Any

from kerasforecast.core.protocol import Evaluation, Job, Task, TrainedModel, TrainingConfig
from kerasforecast.influence.data import GraphSet
from kerasforecast.influence.inputs.schema import InfluenceSchema
from kerasforecast.influence.inputs.split import split_nodes
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.reading.read import read
from kerasforecast.influence.recipes import ADDED, PORTFOLIO, RECIPES, SPACES
from kerasforecast.runs.keras_file import load_model


def _check(data: GraphSet, recipe: str, test_size: float | None) -> None:
    split_nodes(data, test_size, 0)


def _job(data: GraphSet, config: TrainingConfig) -> Job:
    from kerasforecast.influence.fitting.job import InfluenceJob

    return InfluenceJob(data, config)


def _backtest(trained: TrainedModel, data: GraphSet, options: InfluenceOptions) -> Evaluation:
    from kerasforecast.influence.scoring.evaluate import backtest

    return backtest(trained, data)


def _probed(model: Any) -> Any:
    from kerasforecast.influence.assembly.model import with_familiarity

    return with_familiarity(model)


TASK = Task(
    name="influence",
    options=InfluenceOptions,
    default_model="has-gnn",
    recipes=RECIPES,
    spaces=SPACES,
    portfolio=PORTFOLIO,
    read=read,
    added=ADDED,
    check=_check,
    job=_job,
    schema=InfluenceSchema,
    predictor=InfluencePredictor,
    backtest=_backtest,
    load_model=load_model,
    probed=_probed,
)
