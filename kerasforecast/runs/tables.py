"""Tables as Parquet, or as CSV in which a spreadsheet keeps text as text."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from kerasforecast.runs.atomic import replacing

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """As Parquet if the file's name says so, and otherwise as CSV."""
    if path.suffix.lower() != ".parquet":
        return write_csv(path, table)
    mixed = dict.fromkeys(table.select_dtypes("object", exclude="str"), "str")  # such as numbers among ids
    with replacing(path) as scratch:
        return table.astype(mixed).to_parquet(scratch, index=False)


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe.

    Arrow writes a backtest's million rows ten times as fast as pandas does.
    """
    # pandas leaves the time off a column that is all midnights, which would not match the column beside it.
    stamps = table.select_dtypes("datetime").items()
    timed = not all(pd.DatetimeIndex(x.dropna()).is_normalized for _, x in stamps)
    columns = [_numbers(x) if x.dtype.kind in "iuf" else _labels(x, timed) for _, x in table.items()]
    labels = (x for each in columns if pa.types.is_dictionary(each.type) for x in each.dictionary.to_pylist())
    quoting = "needed" if re.search(r'[,"\r\n]', "".join(labels)) else "none"  # "needed" quotes all text
    with replacing(path) as scratch, pa.output_stream(scratch) as file:
        file.write(table.head(0).rename(columns=_as_text).to_csv(index=False, lineterminator="\n").encode())
        options = pa.csv.WriteOptions(include_header=False, quoting_style=quoting)
        pa.csv.write_csv(pa.table(columns, list(map(str, table.columns))), file, options)


def from_spreadsheet(text: str) -> str:
    """Text as it was before `write_csv`."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text


def _numbers(values: pd.Series) -> pa.Array:
    """Floats that are all whole keep their ".0", so that they are read back as floats."""
    array, filled = pa.array(values), values.dropna()
    is_whole = values.dtype.kind == "f" and filled.abs().lt(1e15).all() and filled.eq(filled.round()).all()
    return array.cast(pa.decimal128(16, 1)) if is_whole else array


def _labels(values: pd.Series, timed: bool) -> pa.Array:
    codes, labels = pd.factorize(values)
    if isinstance(labels, pd.DatetimeIndex) and timed and labels.tz is None and labels.is_normalized:
        labels = labels.strftime("%Y-%m-%d %H:%M:%S")
    text = labels.astype(str) if labels.dtype.kind == "M" else labels.map(_as_text)
    return pa.DictionaryArray.from_arrays(codes, pa.array(map(str, text), pa.string()), mask=codes < 0)


def _as_text(value: object) -> object:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        is_number = value[0] in "+-" and value[1:].replace(".", "", 1).isdecimal()
        return value if is_number else f"'{value}"
    return value
