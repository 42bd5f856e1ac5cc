"""The wells task's entry points."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from kerasforecast.core.protocol import Arrays, Evaluation, Task, TrainedModel, TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.runs.keras_file import load_model
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.requests import Requests, months_around
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.inputs.split import split_months
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.predictor import WellPredictor
from kerasforecast.wells.reading.read import read_field
from kerasforecast.wells.recipes import PORTFOLIO, RECIPES, SPACES


def _check(field: Field, recipe: str, test_size: float | None) -> None:
    split_months(field, recipe, test_size)
    if field.columns.injection in field.columns.known and not field.locations.gives_links:
        raise InputError(
            "Planned injection can reach producers only along links. Give the wells' coordinates with "
            "--wells, or the pairs with --connections."
        )


def _job(field: Field, config: TrainingConfig) -> Any:
    _check(field, config.recipe, config.test_size)
    from kerasforecast.wells.fitting.job import WellJob

    return WellJob(field, config, split_months(field, config.recipe, config.test_size))


def examples_by_part(field: Field, config: TrainingConfig) -> tuple[Arrays, Callable[[Any], Any]]:
    """The origins of each part of the split, and how to get the inputs and actual values of some."""
    job = _job(field, config)
    field = job.field
    starts = [1, job.split.validation, job.split.test, len(field.months)]
    origins = {
        part: np.arange(start - 1, stop - field.horizon)
        for part, (start, stop) in zip(("train", "validation", "test"), pairwise(starts), strict=True)
    }
    requests, targets = Requests(field, job.schema), field.values[..., : len(field.columns.targets)]
    return origins, lambda rows: (requests.at(rows), months_around(targets, rows, 1, field.horizon))


def _backtest(trained: TrainedModel, field: Field, options: WellOptions) -> Evaluation:
    from kerasforecast.wells.scoring.evaluate import backtest

    return backtest(trained, field)


def _load_model(path: Path) -> Any:
    import kerasforecast.wells.assembly  # noqa: F401  (registers the layers that only wells have)

    return load_model(path)


TASK = Task(
    name="wells",
    options=WellOptions,
    default_model="smf-gat",
    recipes=RECIPES,
    spaces=SPACES,
    portfolio=PORTFOLIO,
    read=read_field,
    job=_job,
    schema=WellSchema,
    predictor=WellPredictor,
    backtest=_backtest,
    load_model=_load_model,
    check=_check,
)
