import warnings
from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import FILES, OUT_FILE, OVERWRITE, PATH, given, source, with_prediction_options
from kerasforecast.errors import DataWarning, InputError
from kerasforecast.estimators.loading import load
from kerasforecast.forecasting.table import KEYS
from kerasforecast.report import terminal
from kerasforecast.runs import run_folder
from kerasforecast.runs.destination import check_table
from kerasforecast.runs.tables import write_table

# The leading columns by which an earlier output is known.
RANKING = ("node", "predicted", "rank")
RESERVES = ("series", "target", "produced")


@with_prediction_options
@click.command()
@click.argument("run", type=PATH)
@FILES
@click.option("--future", type=PATH, metavar="FILE", help="The known-ahead columns for the steps to come.")
@OUT_FILE
@OVERWRITE
@click.option("--reserves", type=PATH, metavar="FILE", help="For wells: also write what remains of each.")
def predict(
    run: Path,
    files: tuple[Path, ...],
    future: Path | None,
    out: Path,
    overwrite: bool,
    reserves: Path | None,
    **options: Any,
) -> None:
    """Predict from new data with a trained model."""
    task = run_folder.read_manifest(run).get("task")
    inputs = [*files, future, *options.values(), *(run / name for name in run_folder.FILES)]
    check_table(out, RANKING if task == "influence" else KEYS, inputs, overwrite)
    if reserves and (task != "wells" or reserves.resolve() == out.resolve()):
        raise InputError("--reserves takes a wells run, and a file other than that of --out.")
    if reserves:
        check_table(reserves, RESERVES, inputs, overwrite)
    model: Any = load(run)
    tables = {out: model.predict(source(files), future, **given(options))}
    if reserves:
        with warnings.catch_warnings(action="ignore", category=DataWarning):  # they were shown just now
            tables[reserves] = model.reserves(source(files), future, **given(options))
    for path, table in tables.items():
        write_table(path, table)
        terminal.say(f"Wrote {len(table):,} rows to {path}")
