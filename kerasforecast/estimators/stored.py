"""The results in a run folder, read back."""

import io
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Evaluation
from kerasforecast.runs.run_folder import PREDICTIONS
from kerasforecast.runs.tables import from_spreadsheet

_NOT_DETAILS = ("scores", "verdict", "refit", "history")
_NAMES = ("series", "target", "node", "graph", "input", "status")


def metrics_of(evaluation: Evaluation) -> dict[str, Any]:
    return {"scores": evaluation.scores, "verdict": evaluation.verdict, **evaluation.details}


def evaluation_of(metrics: dict[str, Any], files: dict[str, bytes]) -> Evaluation:
    """`files` are the run's results by name, less any that the user has deleted."""
    scores = {
        row: {name: np.nan if value is None else value for name, value in values.items()}
        for row, values in metrics["scores"].items()
    }
    details = {name: value for name, value in metrics.items() if name not in _NOT_DETAILS}
    tables = {name: partial(_table, data) for name, data in files.items() if data and name.endswith(".csv")}
    return Evaluation(
        tables.pop(PREDICTIONS, pd.DataFrame)(), scores, metrics["verdict"], details, files=tables
    )


def _table(content: bytes) -> pd.DataFrame:
    table = pd.read_csv(
        io.BytesIO(content), dtype=dict.fromkeys(_NAMES, str), keep_default_na=False, na_values=""
    )
    for name in table.columns.intersection(_NAMES):
        table[name] = table[name].fillna("").map(from_spreadsheet)
    for name in table.columns.intersection(["origin", "time"]):
        if pd.api.types.is_string_dtype(table[name]):
            has_offsets = table[name].str.contains(r":\d\d[+-]").any()
            table[name] = pd.to_datetime(table[name], format="ISO8601", utc=has_offsets)
    return table
