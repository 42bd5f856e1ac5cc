"""Tables for people."""

import math
from numbers import Integral, Real

import pandas as pd

_HEADINGS = {
    "rmse": "RMSE",
    "mse": "MSE",
    "mae": "MAE",
    "medae": "MedAE",
    "r2": "R²",
    "kendall_tau": "τ-b",
    "top_k_overlap": "top 10%",
}


def cell(value: object) -> str:
    """A number to four significant digits, or more if its whole part is longer."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return "" if value is None else str(value)
    number = float(value)
    if math.isnan(number):
        return ""
    return f"{number:,.0f}" if isinstance(value, Integral) or 1000 <= abs(number) < 1e12 else f"{number:.4g}"


def score_table(scores: dict[str, dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(list(scores.values())).rename(columns=_HEADINGS)
    table.insert(0, "model", list(scores))
    return table
