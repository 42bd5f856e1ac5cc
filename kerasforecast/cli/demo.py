from pathlib import Path

import click
import pandas as pd

import kerasforecast as kf
from kerasforecast.cli.options import PATH
from kerasforecast.cli.plan import plan
from kerasforecast.cli.predict import predict
from kerasforecast.cli.seeds import seeds
from kerasforecast.cli.simulate import write_simulated
from kerasforecast.cli.train import train_and_save
from kerasforecast.estimators.base import Estimator
from kerasforecast.report import terminal
from kerasforecast.runs import run_folder
from kerasforecast.runs.atomic import write_text
from kerasforecast.runs.destination import check_folder

MARK = "SIMULATED.txt"


@click.command()
@click.option("--out", type=PATH, default="demo", show_default=True, metavar="DIR")
def demo(out: Path) -> None:
    """Train on simulated data, to see what the results look like."""
    check_folder(out, "demo", lambda folder: (folder / MARK).exists(), overwrite=True)
    write_text(
        out / MARK, "`kerasforecast demo` writes this folder anew each time. All its data is simulated.\n"
    )

    terminal.say("1/3 sensors: a simulated graphitization furnace, an hour ahead", "bold")
    files = write_simulated("furnace", out / "data", True, 0, {})
    model: Estimator = kf.SensorForecaster(target="displacement", horizon=4, epochs=15)
    train_and_save(model, files["furnace"], out / "sensors", True)

    terminal.say("\n2/3 wells: a simulated waterflood, three months ahead under an injection plan", "bold")
    files = write_simulated("waterflood", out / "data", True, 0, {"wells": 36, "months": 72})
    model = kf.WellForecaster(wells=files["wells"], horizon=3, known=["injection", "days_on"])
    train_and_save(model, files["production"], out / "wells", True)
    terminal.say("\nWhat remains in 30 years, and where to inject for the next two:", "bold")
    field = out / "wells", files["production"]
    _run(predict, *field, "--months=360", "--reserves", out / "reserves.csv", "--out", out / "life.csv")
    terminal.show(pd.read_csv(out / "reserves.csv").tail(4).drop(columns="target").iloc[:, :6])
    _run(plan, *field, "--out", out / "plan.csv")

    terminal.say("\n3/3 influence: a simulated network, ranked by the outbreaks that its nodes start", "bold")
    files = write_simulated("network", out / "data", True, 0, {"nodes": 500})
    train_and_save(kf.InfluenceRanker(), files["edges"], out / "influence", True)
    terminal.say("\nThe best five nodes to start from together:", "bold")
    _run(seeds, files["edges"], "--count=5", "--out", out / "seeds.csv")

    terminal.say("\nOpen the reports in a browser:", "bold")
    terminal.say(f"  {out / task / run_folder.REPORT}" for task in ("sensors", "wells", "influence"))


def _run(command: click.Command, *words: object) -> None:
    command.main([*map(str, words), "--overwrite"], standalone_mode=False)
