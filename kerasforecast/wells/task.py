"""The wells task's recipes and entry points."""

from pathlib import Path
from typing import Any

from kerasforecast.errors import InputError
from kerasforecast.io.keras_file import load_model
from kerasforecast.models.spec import Range
from kerasforecast.training.protocol import Job, Plan, Task, Trained
from kerasforecast.wells.field import Field
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading import read_field
from kerasforecast.wells.split import split_months

DEFAULT = {
    "lookback": 12,  # months that a forecast reads
    "neighbours": 16,  # injectors linked to a producer, on average; 0 for no links
    "relative": True,  # scale each well by its own peak, and forecast the change from its last rate
    "injection_path": True,
    "quantiles": True,  # learn the band; otherwise fit the mean by MSE
    "size_weight": 0.5,  # a well's weight in the loss is its rate to this power
    "batch_months": 4,
    "learning_rate": 0.003,
    "weight_decay": 0.1,
    "averaging": 0.98,
    "epochs": 60,
    "patience": 6,
    "no_edges_baseline": True,  # also train the same model without links, to report what they add
}
PAPER = {
    **DEFAULT,
    "neighbours": 4,
    "relative": False,
    "injection_path": False,
    "quantiles": False,
    "size_weight": 0.0,
    "learning_rate": 0.002,
    "weight_decay": 0.0,
    "averaging": 0.0,
    "epochs": 800,
    "patience": 40,
}


def _check(field: Field, recipe: str, test_size: float | None) -> None:
    split_months(field, recipe, test_size)
    if field.columns.injection in field.columns.known and not field.layout.gives_links:
        raise InputError(
            "Planned injection can reach producers only along links. Give the wells' coordinates with "
            "--wells, or the pairs with --connections."
        )


def _job(field: Field, plan: Plan) -> Job:
    _check(field, plan.recipe, plan.test_size)
    from kerasforecast.wells.job import WellJob

    return WellJob(field, plan, split_months(field, plan.recipe, plan.test_size))


def _restore(path: Path, state: dict[str, Any]) -> Trained:
    import kerasforecast.wells.assembly  # noqa: F401  (registers the layers that only wells have)
    from kerasforecast.wells.trained import TrainedWells

    return TrainedWells(load_model(path), state)


TASK = Task(
    name="wells",
    options=WellOptions,
    default_model="smf-gat",
    recipes={"default": DEFAULT, "paper": PAPER},
    spaces={
        "default": {
            "lookback": (6, 12, 24),
            "injection_path": (True, False),
            "learning_rate": Range(1e-3, 1e-2, log=True),
        },
        "paper": {"lookback": (3, 6, 12), "learning_rate": Range(5e-4, 8e-3, log=True)},
    },
    read=read_field,
    job=_job,
    restore=_restore,
    check=_check,
)
