from pathlib import Path
from typing import Any

import click
import pandas as pd

from kerasforecast.cli.links import run_files, with_reading_options
from kerasforecast.cli.options import FILES, OUT_FILE, OVERWRITE, PATH, given, source
from kerasforecast.errors import InputError
from kerasforecast.estimators.loading import load
from kerasforecast.report import terminal
from kerasforecast.runs.destination import check_table
from kerasforecast.runs.tables import write_table

SHOWN = 20  # injectors


@with_reading_options
@click.command()
@click.argument("run", type=PATH)
@FILES
@click.option("--months", type=int, default=24, show_default=True, help="How many months to plan.")
@click.option("--water", type=float, metavar="RATE", help="The daily budget. The last month's, unless given.")
@click.option(
    "--bounds", type=PATH, metavar="FILE", help="Daily rates: well, min, max. Otherwise, past ranges."
)
@click.option("--water-cost", type=float, metavar="RATIO", help="A unit of water's cost, in units of oil.")
@OUT_FILE
@click.option(
    "--report", type=PATH, metavar="FILE", help="The page with the map. By default, --out as .html."
)
@OVERWRITE
def plan(
    run: Path, files: tuple[Path, ...], out: Path, report: Path | None, overwrite: bool, **options: Any
) -> None:
    """Share a water budget among the injectors, for the most oil."""
    inputs = [*files, *options.values(), *run_files(run)]
    if report is None and (out.is_file() or not out.exists()):  # a pipe has no page beside it
        report = out.with_suffix(".html")
    if report and report.resolve() == out.resolve():
        raise InputError("--out names the plan's table and --report its page, so they must differ.")
    # A plan that the user typed or edited looks like ours, so none is replaced unasked.
    for path in filter(None, (out, report)):
        check_table(path, (), inputs, overwrite)
    model: Any = load(run)
    table = model.plan(source(files), report=report, **given(options))
    write_table(out, table)
    changes = pd.DataFrame(table.attrs["changes"])
    terminal.show(changes.loc[changes["change"].abs().nlargest(SHOWN).index].sort_index())
    terminal.say([*table.attrs["verdict"], f"Wrote {len(table):,} rows to {out}"])
    if report:
        terminal.say(f"Report: {report}")
