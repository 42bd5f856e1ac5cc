"""How a local worker process is told which estimator and data to work with: in JSON, not by pickle."""

import json
import sys
from collections.abc import Mapping
from importlib import import_module
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.estimators.base import Estimator, is_read
from kerasforecast.runs.run_folder import as_json

COMMAND = (sys.executable, "-P", "-m", "kerasforecast.estimators.worker")


def write(estimator: Estimator, source: Any, scratch: Path) -> dict[str, Any]:
    """Tables are passed as files in `scratch`. The model and optimiser come with each assignment."""
    values, tables = {**estimator.get_params(), "model": None, "optimizer": None, "source": source}, {}
    for name, value in values.items():
        if isinstance(value, pd.DataFrame):
            tables[name] = str(scratch / f"{name}.parquet")
            try:
                value.to_parquet(tables[name])
            except (ValueError, TypeError) as error:
                raise InputError(f"This table cannot be sent to workers; give its file. {error}") from None
    if is_read(source):
        raise InputError(
            "Workers read the data themselves, so give the path or table, not what `read` returned."
        )
    kind = type(estimator)
    values = {name: value for name, value in values.items() if name not in tables}
    for name, value in values.items():
        if not _is_plain(value):
            raise InputError(
                f"Workers take files or a DataFrame. Give {name} as such, not as a {type(value).__name__}."
            )
    return {"estimator": [kind.__module__, kind.__name__], "values": as_json(values), "tables": tables}


def read(setup: dict[str, Any]) -> tuple[Estimator, Any]:
    module, name = setup["estimator"]
    values = json.loads(setup["values"]) | {
        key: pd.read_parquet(file) for key, file in setup["tables"].items()
    }
    source = values.pop("source")
    return getattr(import_module(module), name)(**values), source


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return value is None or isinstance(value, str | Path | Real | np.bool_)
