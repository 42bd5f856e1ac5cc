from pathlib import Path
from typing import Any

import click
import pandas as pd

from kerasforecast.cli.options import OUT_FILE, OVERWRITE, PATH, flags_of, given
from kerasforecast.core.options import option_fields
from kerasforecast.influence.options import SpreadOptions
from kerasforecast.influence.planning.plan import COLUMNS, read_planner
from kerasforecast.report import terminal
from kerasforecast.runs.destination import check_table
from kerasforecast.runs.tables import write_table


@click.command()
@click.argument("file", type=PATH)
@click.option("--count", required=True, type=click.IntRange(1), metavar="K", help="How many nodes to choose.")
@click.option("--immunise", "--immunize", is_flag=True, help="Choose nodes to remove, not to start from.")
@OUT_FILE
@OVERWRITE
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Seeds the random numbers."
)
def seeds(
    file: Path, count: int, immunise: bool, out: Path, overwrite: bool, seed: int, **options: Any
) -> None:
    """Choose the best set of nodes to start a spread from, or to immunise."""
    check_table(out, COLUMNS, [file], overwrite)
    planner = read_planner(file, SpreadOptions(**given(options)))
    terminal.say(planner.summary())
    terminal.say((f"Note: {note}" for note in planner.notes), "yellow")
    said = len(planner.notes)
    plan = planner.plan(count, immunise, True, seed)
    terminal.say((f"Note: {note}" for note in list(planner.notes)[said:]), "yellow")
    write_table(out, plan.table[list(COLUMNS)])
    last = plan.table.iloc[-1]
    rows = {
        **({"none": plan.before} if immunise else {}),
        f"these {count:,}": last["spread"],
        f"the top {count:,} by rank": last["top_rank"],
        f"the top {count:,} by degree": last["top_degree"],
    }
    headings = ["immunised", "mean outbreak"] if immunise else ["seeds", "nodes reached"]
    terminal.show(pd.DataFrame(rows.items(), columns=headings))
    terminal.say(f"Wrote {count:,} rows to {out}")


seeds.params += flags_of(
    field for field in option_fields(SpreadOptions) if field.name not in ("timezone", "day_first")
)
