from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import FILES, OUT_FILE, OVERWRITE, PATH, given, source, with_prediction_options
from kerasforecast.errors import InputError
from kerasforecast.estimators.loading import load
from kerasforecast.report import terminal
from kerasforecast.runs import run_folder
from kerasforecast.runs.destination import check_table
from kerasforecast.runs.tables import write_table

LINKS = (
    "injector",
    "producer",
    "target",
    "sensitivity",
)  # the leading columns, by which an earlier output is known
FORECAST_ONLY = ("totals", "months", "economic_limit", "quantile", "above")


def with_reading_options(command: click.Command) -> click.Command:
    """Add the options that say how to read a field's files."""
    later: Any = with_prediction_options(command, ["wells"])
    unused = [flag for flags in later.groups.values() for flag in flags if flag.name in FORECAST_ONLY]
    later.params = [flag for flag in later.params if flag not in unused]
    later.groups = {
        title: [flag for flag in flags if flag not in unused] for title, flags in later.groups.items()
    }
    return later


def run_files(run: Path) -> list[Path]:
    """Those of a wells run. Any other run is refused."""
    if (task := run_folder.read_manifest(run).get("task")) != "wells":
        raise InputError(f"{run} is a run of {task}, and this command takes one of wells.")
    return [run / name for name in run_folder.FILES]


@with_reading_options
@click.command()
@click.argument("run", type=PATH)
@FILES
@OUT_FILE
@OVERWRITE
def links(run: Path, files: tuple[Path, ...], out: Path, overwrite: bool, **options: Any) -> None:
    """Write how each producer answers each injector."""
    check_table(out, LINKS, [*files, *options.values(), *run_files(run)], overwrite)
    model: Any = load(run)
    table = model.links(source(files), **given(options))
    write_table(out, table)
    terminal.say(f"Wrote {len(table):,} rows to {out}")
