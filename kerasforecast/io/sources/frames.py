"""Tables whose columns have types: DataFrames and Parquet files."""

import datetime
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from kerasforecast.io.sources.sheet import Cells, Sheet, check_size, trimmed
from kerasforecast.io.sources.text_file import Opener


def read_parquet(open_file: Opener, name: str, header: bool | None) -> Sheet:
    import pyarrow.parquet

    with open_file() as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        check_size(parquet.metadata.num_rows, parquet.metadata.num_columns, name)
        frame = parquet.read().to_pandas(split_blocks=True, self_destruct=True)
    return read_frame(frame, name, header)


def read_frame(frame: pd.DataFrame, name: str, header: bool | None) -> Sheet:
    check_size(len(frame), len(frame.columns), name)
    headings = [" ".join(map(str, h)) if isinstance(h, tuple) else str(h) for h in frame.columns]
    columns = [_from_pandas(values) for _, values in frame.items()]
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        if index.name is None and not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
            continue
        heading = "time" if index.name is None else str(index.name)
        if heading not in headings:
            headings.insert(0, heading)
            columns.insert(0, _from_pandas(index))
    unnamed = header is False or (header is None and isinstance(frame.columns, pd.RangeIndex))
    return Sheet(name, None if unnamed else headings, columns, np.arange(len(frame)), lambda i: f"row {i}")


def _from_pandas(values: pd.Series | pd.Index) -> Cells:
    dtype = values.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf":
        return values.to_numpy(np.float64 if dtype.kind == "f" else None)
    if dtype.kind == "M":
        return pd.DatetimeIndex(values).as_unit("us")
    if isinstance(dtype, pd.PeriodDtype):
        return pd.PeriodIndex(values).to_timestamp().as_unit("us")
    if isinstance(dtype, pd.StringDtype):
        return trimmed(pa.array(values.array))
    if dtype.kind == "m":
        return pd.TimedeltaIndex(values).total_seconds().to_numpy()
    if dtype.kind == "f":
        return values.to_numpy(np.float64, na_value=np.nan)
    if isinstance(dtype, pd.CategoricalDtype):
        labels = pa.array([*map(cell_text, dtype.categories), ""])
        return labels.take(values.array.codes.astype(np.int64) % len(labels))
    return pa.array([cell_text(value) for value in values.tolist()], pa.string())


def cell_text(value: Any) -> str:
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, bytes):  # how some databases write text to Parquet, and others their UUIDs
        text = value.rstrip(b"\0").decode(errors="replace").strip()
        return text if text.isprintable() and "\ufffd" not in text else value.hex()
    if isinstance(value, float):
        return (
            "" if np.isnan(value) else str(int(value) if value.is_integer() and abs(value) < 1e18 else value)
        )
    if isinstance(value, datetime.datetime | datetime.time) and value.microsecond in (1_000, 999_000):
        # Workbooks keep times as fractions of a day, which can land a hair off the second.
        stamp = pd.Timestamp(str(value)).round("s")
        return str(stamp.time() if isinstance(value, datetime.time) else stamp)
    return str(value).strip()
