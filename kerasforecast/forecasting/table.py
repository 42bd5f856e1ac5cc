"""The forecast table: a row for each series, target, origin and step."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.forecasting.quantiles import QUANTILES, Quantiles

KEYS = ("series", "target", "origin", "time", "step")


def forecast_rows(
    keys: tuple[Any, Any, Any, Any, Any], values: Mapping[str, np.ndarray], quantiles: Quantiles = QUANTILES
) -> pd.DataFrame:
    """`keys` holds a column for each of `KEYS`, and `values` one for each output and perhaps "actual"."""
    numbers = {name: values[name] for name in (*quantiles.outputs, "actual") if name in values}
    return pd.DataFrame(dict(zip(KEYS, keys, strict=True)) | numbers, copy=False)


def nothing_scored() -> pd.DataFrame:
    return pd.DataFrame(columns=[*KEYS, *QUANTILES.outputs, "actual"])
