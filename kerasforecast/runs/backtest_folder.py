"""The folder that `backtest` writes."""

from pathlib import Path
from typing import Any

import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.runs.atomic import write_csv, write_text
from kerasforecast.runs.run_folder import METRICS, PREDICTIONS, REPORT, as_json


def check_destination(path: Path, overwrite: bool) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Choose a folder for --out.")
    if not any((path / name).exists() for name in (METRICS, PREDICTIONS, REPORT)):
        return
    if not (
        (path / METRICS).is_file() and (path / METRICS).read_bytes().startswith(b'{\n  "backtest": true')
    ):
        raise InputError(f"{path} holds results that are not a backtest's. Choose another --out.")
    if not overwrite:
        raise InputError(
            f"{path} already holds a backtest. Choose another --out, or replace it with --overwrite."
        )


def write(path: Path, metrics: dict[str, Any], predictions: pd.DataFrame, report: str) -> None:
    write_text(path / METRICS, as_json({"backtest": True, **metrics}))
    write_csv(path / PREDICTIONS, predictions)
    write_text(path / REPORT, report)
