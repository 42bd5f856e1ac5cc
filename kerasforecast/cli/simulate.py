import inspect
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import OVERWRITE, PATH, pairs
from kerasforecast.errors import InputError
from kerasforecast.report import terminal
from kerasforecast.runs.destination import check_table
from kerasforecast.runs.tables import write_csv
from kerasforecast.training.settings import typed_like

# Each module has a function of the simulator's name, which returns tables by file name.
SIMULATORS = {
    "furnace": "sensors.furnace",
    "phosphorus": "sensors.phosphorus",
    "waterflood": "wells.simulator",
    "network": "influence.simulator",
}


@click.command()
@click.argument("kind", type=click.Choice(list(SIMULATORS)))
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write CSV files to.")
@OVERWRITE
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--set", "sizes", multiple=True, metavar="KEY=VALUE", help="Such as rows=2000 or noise=0.1.")
def simulate(kind: str, out: Path, overwrite: bool, seed: int, sizes: tuple[str, ...]) -> None:
    """Write simulated data."""
    for path in write_simulated(kind, out, overwrite, seed, pairs("--set", sizes)).values():
        terminal.say(f"Wrote simulated data to {path}")


def write_simulated(
    kind: str, out: Path, overwrite: bool, seed: int, sizes: dict[str, Any]
) -> dict[str, Path]:
    simulator = getattr(import_module(f"kerasforecast.{SIMULATORS[kind]}"), kind)
    defaults = {
        name: parameter.default for name, parameter in inspect.signature(simulator).parameters.items()
    }
    usual = {
        name: value for name, value in defaults.items() if name != "seed" and isinstance(value, int | float)
    }
    for name in sizes.keys() - usual.keys():
        raise InputError(f"The {kind} simulator has no setting {name!r}. It has: {', '.join(usual)}.")
    tables = simulator(seed, **{name: typed_like(usual[name], name, value) for name, value in sizes.items()})
    paths = {name: out / f"{name}.csv" for name in tables}
    for path in paths.values():
        check_table(path, (), (), overwrite)
    for name, table in tables.items():
        write_csv(paths[name], table)
    return paths
