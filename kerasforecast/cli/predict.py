from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import FILES, PATH, given, source, with_prediction_options
from kerasforecast.errors import InputError
from kerasforecast.estimators.loading import load
from kerasforecast.report import terminal
from kerasforecast.runs import run_folder
from kerasforecast.runs.atomic import write_csv


@with_prediction_options
@click.command()
@click.argument("run", type=PATH)
@FILES
@click.option("--future", type=PATH, metavar="FILE", help="The known-ahead columns for the steps to come.")
@click.option("--out", required=True, type=PATH, metavar="FILE", help="The CSV file to write.")
def predict(run: Path, files: tuple[Path, ...], future: Path | None, out: Path, **options: Any) -> None:
    """Predict from new data with a trained model."""
    others = [Path(value) for value in options.values() if isinstance(value, str)]
    inputs = [*files, *([future] if future else []), *others, *(run / name for name in run_folder.FILES)]
    if out.exists() and any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of this command's inputs. Choose another --out.")
    if out.is_dir() or out.suffix.lower() in (".xlsx", ".xls", ".parquet"):
        raise InputError(f"--out names the CSV file to write, such as forecast.csv, not {out}.")
    table = load(run).predict(source(files), future, **given(options))
    write_csv(out, table)
    terminal.say(f"Wrote {len(table):,} rows to {out}")
