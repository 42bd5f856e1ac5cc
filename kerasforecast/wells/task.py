"""The wells task's entry points."""

from pathlib import Path
from typing import Any

from kerasforecast.core.protocol import Job, Predictor, Task, TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.runs.keras_file import load_model
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.split import split_months
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.read import read_field
from kerasforecast.wells.recipes import RECIPES, SPACES


def _check(field: Field, recipe: str, test_size: float | None) -> None:
    split_months(field, recipe, test_size)
    if field.columns.injection in field.columns.known and not field.locations.gives_links:
        raise InputError(
            "Planned injection can reach producers only along links. Give the wells' coordinates with "
            "--wells, or the pairs with --connections."
        )


def _job(field: Field, plan: TrainingConfig) -> Job:
    _check(field, plan.recipe, plan.test_size)
    from kerasforecast.wells.fitting.job import WellJob

    return WellJob(field, plan, split_months(field, plan.recipe, plan.test_size))


def _restore(path: Path, state: dict[str, Any]) -> Predictor:
    import kerasforecast.wells.assembly  # noqa: F401  (registers the layers that only wells have)
    from kerasforecast.wells.predictor import WellPredictor

    return WellPredictor(load_model(path), state)


TASK = Task(
    name="wells",
    options=WellOptions,
    default_model="smf-gat",
    recipes=RECIPES,
    spaces=SPACES,
    read=read_field,
    job=_job,
    restore=_restore,
    check=_check,
)
