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
@click.option("--out", required=True, type=PATH, metavar="RUN", help="The run folder to write.")
@OVERWRITE
def update(run: Path, files: tuple[Path, ...], out: Path, overwrite: bool, **options: Any) -> None:
    """Train a run's model, with the same options, on newer data, and show it beside the old one."""
    run_folder.check_destination(out, overwrite)
    model = load(run).update(source(files), progress=True, **given(options))
    model.save(out, overwrite)
    terminal.say((f"Note: {note}" for note in model.notes_), "yellow")
    terminal.conclude(model.evaluation_, out / run_folder.REPORT)
