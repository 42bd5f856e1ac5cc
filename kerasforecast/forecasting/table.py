"""The forecast table: a row for each series, target, origin and step."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from kerasforecast.forecasting.quantiles import QUANTILES, Quantiles

KEYS = ("series", "target", "origin", "time", "step")
CHANCE_ABOVE, STATUS = "chance_above", "status"


def forecast_rows(
    keys: tuple[Any, Any, Any, Any, Any], values: Mapping[str, Any], quantiles: Quantiles = QUANTILES
) -> pd.DataFrame:
    """`keys` holds a column for each of `KEYS`, and `values` one for each output.

    `values` may also hold `CHANCE_ABOVE`, "actual" and `STATUS`.
    """
    names = (*quantiles.outputs, CHANCE_ABOVE, "actual", STATUS)
    columns = {name: values[name] for name in names if name in values}
    return pd.DataFrame(dict(zip(KEYS, keys, strict=True)) | columns, copy=False)


def nothing_scored() -> pd.DataFrame:
    return pd.DataFrame(columns=[*KEYS, *QUANTILES.outputs, "actual", STATUS])
