import shutil
from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import (
    FILES,
    OVERWRITE,
    PATH,
    RECIPE,
    REFIT,
    TEST_SIZE,
    TaskGroup,
    configured,
    pairs,
    source,
)
from kerasforecast.estimators.base import Estimator
from kerasforecast.report import terminal
from kerasforecast.runs import run_folder


@TaskGroup
@click.command("train")
@FILES
@click.option("--out", required=True, type=PATH, metavar="RUN", help="The run folder to write.")
@OVERWRITE
@click.option("--model", metavar="NAME", help="A model other than the task's default.")
@RECIPE
@click.option("--optimizer", metavar="NAME", help="A Keras optimiser other than Adam.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A hyperparameter. Repeatable.")
@click.option("--epochs", type=click.IntRange(1), help="The most epochs to train for.")
@click.option("--seed", type=int, default=0, show_default=True)
@TEST_SIZE
@REFIT
@click.option("--tensorboard", type=PATH, metavar="DIR", help="Write TensorBoard logs there.")
def train(
    estimator: type[Estimator],
    files: tuple[Path, ...],
    out: Path,
    overwrite: bool,
    settings: tuple[str, ...],
    tensorboard: Path | None,
    **options: Any,
) -> None:
    """Train a model, score it and write a run folder. Run again, an interrupted training resumes."""
    model = configured(estimator, {**options, "settings": pairs("--set", settings)})
    train_and_save(model, source(files), out, overwrite, tensorboard)


def train_and_save(
    model: Estimator, files: Any, out: Path, overwrite: bool, tensorboard: Path | None = None
) -> None:
    data = model.read(files)
    model.check(data)
    run_folder.check_destination(out, overwrite)
    terminal.describe(data)
    callbacks = []
    if tensorboard:
        if tensorboard.resolve().is_relative_to(out.resolve()) and not (out / run_folder.MANIFEST).exists():
            raise click.UsageError(
                "Put --tensorboard outside --out, which is written only when training ends."
            )
        import keras

        callbacks.append(keras.callbacks.TensorBoard(str(tensorboard), write_graph=False))
    checkpoints = out.resolve().with_name(f".{out.resolve().name}.checkpoints")
    model.fit(data, callbacks=callbacks, checkpoints=checkpoints, progress=True)
    model.save(out, overwrite)
    shutil.rmtree(checkpoints, ignore_errors=True)
    terminal.conclude(model.evaluation_, out / run_folder.REPORT)
