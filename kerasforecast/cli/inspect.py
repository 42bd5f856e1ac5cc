from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import FILES, TaskGroup, configured, source
from kerasforecast.estimators.base import Estimator
from kerasforecast.report import terminal
from kerasforecast.runs.run_folder import as_json


@TaskGroup
@click.command("inspect")
@FILES
@click.option("--json", "json_", is_flag=True, help="Print JSON.")
def inspect(estimator: type[Estimator], files: tuple[Path, ...], json_: bool, **options: Any) -> None:
    """Say what is read from a file, without training."""
    data = configured(estimator, options).read(source(files))
    if json_:
        click.echo(as_json({**data.summary(), "notes": list(data.notes)}))
    else:
        terminal.describe(data)
