"""The rows that a historian itself marks as not to be trusted."""

import re

import numpy as np
import pandas as pd

from kerasforecast.core.options import listed
from kerasforecast.core.wording import counted, key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import by_column
from kerasforecast.io.parsing.numbers import STATUS, matches
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.table import Table
from kerasforecast.sensors.options import SensorOptions

_CODE = re.compile(
    r"(opc|data|tag|value)?(quality|qual|status|integrity)(code|flag|string|text)?"
    r"|q|qualit(ät|aet|é|à)|calidad|качество|质量"
)
_IS_GOOD = re.compile(r"(is|percent|pct|%)?(good|valid)|validity|confidence")
_IS_BAD = re.compile(r"(is)?(bad|questionable|error)")
_OF_A_TAG = re.compile(r"(?i)(.+?)([\W_]*)(?:quality|qual|status|q)\W*")
_VERDICT = r"(?i)^(good|bad|uncertain)"
_BAD_WORD = (
    r"(?i)bad|uncertain|questionable|doubtful|suspect|fail|fault|error|stale|invalid|timeout"
    r"|schlecht|unsicher|mauvais|плох|^(false|b|u|mal[ao]|0x[48]\w{7})$"
)
OPC_GOOD = 192  # OPC's good codes run from here to 255


def is_quality(table: Table, name: str) -> bool:
    """By its heading, or by words such as Good and Bad."""
    if any(pattern.fullmatch(key(name)) for pattern in (_CODE, _IS_GOOD, _IS_BAD)):
        return True
    words = table.sample(name)
    return 2 * matches(words, _VERDICT).sum() > len(words)


def bad_rows(
    table: Table, names: list[str], options: SensorOptions, trained: dict[str, float]
) -> tuple[np.ndarray, dict[str, float]]:
    """The rows that these columns of quality mark, and the code that means good in each that has codes."""
    bad, good = np.zeros(len(table), bool), dict(trained)
    for name in names:
        if key(name) in (key(str(each)) for each in listed(options.ignore)):
            continue
        cells = as_text(table.cells(name))
        if declared := [str(v) for of, v in by_column(options.missing) if of and key(of) == key(name)]:
            marked = matches(cells, f"(?i)^({'|'.join(map(re.escape, declared))})$")
        elif table.kind(name) != "number":
            marked = matches(cells, _BAD_WORD) | matches(cells, STATUS)
        elif _IS_BAD.fullmatch(key(name)):
            marked = table.numbers(name) > 0
        elif _IS_GOOD.fullmatch(key(name)):
            marked = table.numbers(name) == 0
        else:
            codes = table.numbers(name)
            good[name] = trained[name] if name in trained else _good_code(table, name, codes)
            marked = _is_bad_code(codes, good[name])
        if marked.any():
            words = quoted(cells.filter(marked).unique().to_pylist(), 3)
            table.note(f"Took {counted(marked.sum(), 'value')} as missing, as {name!r} is {words} there.")
        bad |= marked
    return bad, good


def _good_code(table: Table, name: str, codes: np.ndarray) -> float:
    """Historians disagree: 0 is good in PI, Wonderware and OPC UA, and bad in classic OPC."""
    if (codes == OPC_GOOD).any():
        return OPC_GOOD
    usual = float(pd.Series(codes).mode()[0])
    if _is_bad_code(codes, usual).mean() > 0.2:
        raise InputError(
            f"{name!r} has the codes {quoted(as_text(pd.unique(codes)).to_pylist())}, and it is not plain "
            f"which mean a bad value. Give each with --missing '{name}=CODE', or else --ignore {name!r}."
        )
    return usual


def _is_bad_code(codes: np.ndarray, good: float) -> np.ndarray:
    if good == OPC_GOOD:
        return (codes < good) | (codes > 255)
    # Wonderware gives 133 to the value that a query starts with, and OPC UA has many kinds of good.
    also_good = (good == 0) & ((codes == 133) | ((codes >= 2**16) & (codes < 2**30)))
    return (codes != good) & ~also_good & ~np.isnan(codes)


def of_each_tag(table: Table) -> dict[str, str]:
    """In a table with a column for each tag, those such as "flow quality", with the tags that they judge."""
    found = {}
    for name in table.names:
        if parts := _OF_A_TAG.fullmatch(name):
            for tag in filter(table.has, (parts[1], f"{parts[1]}{parts[2]}value")):
                # A lab's "product quality" is a reading, and a pump's status is an input.
                words = table.sample(name)
                is_opc = matches(words, rf"^{OPC_GOOD}(\.0)?$").any() and len(words.unique()) <= 8
                if is_opc or 2 * matches(words, _VERDICT).sum() > len(words):
                    found[name] = table.find(tag)
    return found
