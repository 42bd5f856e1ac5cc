"""How a local worker process is told which estimator and data to work with: in JSON, not by pickle."""

import json
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.estimators.base import Estimator
from kerasforecast.io.run_folder import as_json

COMMAND = (sys.executable, "-P", "-m", "kerasforecast.estimators.worker")


def is_read(source: Any) -> bool:
    return callable(getattr(type(source), "fingerprint", None))


def write(estimator: Estimator, source: Any, scratch: Path) -> dict[str, Any]:
    """Tables are passed as files in `scratch`."""
    values, tables = {**estimator.get_params(), "source": source}, {}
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
    return {"estimator": [kind.__module__, kind.__name__], "values": as_json(values), "tables": tables}


def read(brief: dict[str, Any]) -> tuple[Estimator, Any]:
    module, name = brief["estimator"]
    values = json.loads(brief["values"]) | {
        key: pd.read_parquet(file) for key, file in brief["tables"].items()
    }
    source = values.pop("source")
    return getattr(import_module(module), name)(**values), source
