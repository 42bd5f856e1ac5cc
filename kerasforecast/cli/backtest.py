import sys
from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import FILES, OVERWRITE, PATH, given, source, with_prediction_options
from kerasforecast.estimators.loading import load
from kerasforecast.report import terminal
from kerasforecast.runs import run_folder


@with_prediction_options
@click.command()
@click.argument("run", type=PATH)
@FILES
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write.")
@OVERWRITE
@click.option("--strict", is_flag=True, help="Exit 3 if the model is no longer fit for use.")
def backtest(
    run: Path, files: tuple[Path, ...], out: Path, overwrite: bool, strict: bool, **options: Any
) -> None:
    """Score a trained model on new data, without training it again."""
    evaluation = load(run).backtest(source(files), out, overwrite, **given(options))
    terminal.conclude(evaluation, out / run_folder.REPORT)
    if strict and evaluation.unfit:
        sys.exit(3)
