"""The fields whose last years are held out whole, as both sides read them."""

import numpy as np
import pandas as pd

from benchmarks.datasets import Setup

UNSEEN_MONTHS = {"norway": 120, "mars-ursa": 60, "streak": 12}


def cut(setup: Setup, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that are seen, and those that follow."""
    table = pd.read_csv(setup.data / "wells" / name / "production.csv", parse_dates=["date"])
    months, unseen = np.unique(table["date"]), UNSEEN_MONTHS[name]
    months = months if setup.test else months[:-unseen]
    return table[table["date"] < months[-unseen]], table[table["date"].between(months[-unseen], months[-1])]


def remaining(seen: pd.DataFrame, later: pd.DataFrame) -> pd.Series:
    """The later oil of the wells that produced in the last three months seen."""
    recent = seen[(seen["date"] >= np.unique(seen["date"])[-3]) & (seen["oil"] > 0)]
    return later.groupby("well")["oil"].sum().reindex(recent["well"].unique(), fill_value=0)


def error(forecast: pd.Series, actual: pd.Series) -> float:
    return (forecast[actual.index] - actual).abs().sum() / actual.sum()
