"""Waterfloods solved by OPM Flow, through the script tools/opm_flood.py that lies beside the data folder.

The script needs resdata, so it runs with the Python that OPM_PYTHON names, if that is set.
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.datasets import Setup

PLAN_MONTHS = 24
# By seed: the oil that the best steady plan found gains over carrying on, in m³. The test's were searched for
# in OPM Flow; the others in our own simulator, given the true rock, and are a few percent off OPM's.
POSSIBLE_GAIN = {1: 10_157, 2: 4_665, 3: 3_495, 1001: 3_755, 1002: 2_503, 1003: 5_854}


def flood(setup: Setup, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The monthly volumes, and the wells."""
    folder = _solved(setup, seed, "")
    return pd.read_csv(folder / "production.csv", parse_dates=["date"]), pd.read_csv(folder / "wells.csv")


def injection_rates(setup: Setup, seed: int) -> pd.DataFrame:
    """Daily rates, by month and injector."""
    volumes = flood(setup, seed)[0].pivot(index="date", columns="well", values="injection")
    return volumes.loc[:, volumes.any()].div(volumes.index.days_in_month, axis=0)


def replay(setup: Setup, seed: int, rates: pd.Series) -> pd.DataFrame:
    """Each well's oil and water over the months of a plan that holds these daily rates."""
    last = injection_rates(setup, seed).index[-1]
    dates = pd.date_range(last, periods=PLAN_MONTHS + 1, freq="MS", name="date")[1:]
    plan = pd.DataFrame(np.outer(dates.days_in_month, rates), dates, rates.index.rename("well"))
    folder = _solved(setup, seed, plan.stack().round(1).rename("injection").to_csv())
    table = pd.read_csv(folder / "production.csv", parse_dates=["date"])
    return table[table["date"] > last].groupby("well")[["oil", "water"]].sum()


def gain(setup: Setup, seed: int, rates: pd.Series) -> float:
    today = injection_rates(setup, seed).iloc[-1]
    return replay(setup, seed, rates)["oil"].sum() - replay(setup, seed, today)["oil"].sum()


def true_links(setup: Setup, seed: int) -> pd.DataFrame:
    """What each producer gives for one more unit of each injector's water, each raised in turn."""
    today, step = injection_rates(setup, seed).iloc[-1], 10.0
    before = replay(setup, seed, today).drop(today.index)
    more = {well: replay(setup, seed, today + step * (today.index == well)) - before for well in today.index}
    links = pd.concat(more, names=["injector", "producer"]).dropna() / step / (PLAN_MONTHS * 365.25 / 12)
    return links.rename_axis(columns="target").stack().rename("true").reset_index()


def _solved(setup: Setup, seed: int, plan: str) -> Path:
    folder = setup.out / f"opm-{seed}-{hashlib.sha256(plan.encode()).hexdigest()[:12]}"
    if not (folder / "wells.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "plan.csv").write_text(plan)
        script = [os.environ.get("OPM_PYTHON", sys.executable), setup.data.parent / "tools" / "opm_flood.py"]
        planned = ["--plan", folder / "plan.csv"] if plan else []
        subprocess.run([*script, "--seed", str(seed), "--out", folder, *planned], check=True)
    return folder
