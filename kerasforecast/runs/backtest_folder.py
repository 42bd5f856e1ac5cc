"""The folder that `backtest` writes."""

from pathlib import Path
from typing import Any

import pandas as pd

from kerasforecast.runs.atomic import write_text
from kerasforecast.runs.destination import check_folder
from kerasforecast.runs.run_folder import METRICS, PREDICTIONS, REPORT, as_json, read_json
from kerasforecast.runs.tables import write_csv


def check_destination(path: Path, overwrite: bool) -> None:
    check_folder(path, "backtest", _is_backtest, overwrite, (METRICS, PREDICTIONS, REPORT))


def _is_backtest(path: Path) -> bool:
    try:
        return read_json(path / METRICS)["backtest"] is True
    except OSError, ValueError, KeyError, TypeError:
        return False


def write(path: Path, metrics: dict[str, Any], predictions: pd.DataFrame, report: str) -> None:
    write_text(path / METRICS, as_json({"backtest": True, **metrics}))
    write_csv(path / PREDICTIONS, predictions)
    write_text(path / REPORT, report)
