"""Blanking the cells of a table that hold no reading: placeholders, and stray impossible values."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from kerasforecast.core.wording import counted, key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import (
    Verdict,
    by_column,
    declared_missing,
    judge,
    numbers_and_words,
    placeholders,
)
from kerasforecast.io.tables.table import Table

COMMON = 0.05  # the share of a column's cells from which impossible ones are no strays


def check_declared(table: Table, missing: Any, keep: Any) -> None:
    """In training, a column that `--missing` or `--keep` names must be there."""
    table.find_all([name for name, _ in by_column(missing) + by_column(keep) if name is not None])
    for word in numbers_and_words(value for _, value in by_column(keep))[1]:
        raise InputError(f"--keep takes a number or COL=NUMBER, such as flow=9999, not {word!r}.")


def declared_for(name: str, given: Any) -> tuple[list[float], list[str]]:
    """The numbers and the words of `--missing` or `--keep` that hold for this column."""
    return numbers_and_words(
        v for column, v in by_column(given) if column is None or key(column) == key(name)
    )


def blank_words(table: Table, missing: Any) -> None:
    for name in table.names:
        table.blank_out(name, declared_for(name, missing)[1])


def blank_declared(table: Table, columns: dict[str, np.ndarray], codes: dict[str, list[float]]) -> None:
    for code, (count, names, _) in _blank(columns, codes).items():
        table.note(f"Took {counted(count, 'cell')} with {code:.10g} as missing, in {names}.", routine=True)


def blank_placeholders(
    table: Table,
    columns: dict[str, np.ndarray],
    missing: Any = (),
    keep: Any = (),
    *,
    groups: np.ndarray | None = None,
    spans: Mapping[str, Sequence[float]] | None = None,
    never_negative: Collection[str] = (),
) -> dict[str, list[float]]:
    """Blank in place what `missing` declares, and what is plainly a placeholder and not in `keep`.

    Returns by column the numbers that mean "no reading" there, less those declared for all columns.
    Raises where a value could be either. `groups` and `spans`, by column, are as for `judge`.
    """
    everywhere = declared_missing(missing)[0]
    codes = {name: declared_for(name, missing)[0] for name in columns}
    blank_declared(table, columns, codes)
    verdicts = {}
    for name, values in columns.items():
        kept = placeholders(declared_for(name, keep)[0])
        verdicts[name] = {
            code: Verdict.PLAIN if code < 0 and name in never_negative else verdict
            for code, verdict in judge(values, groups, (spans or {}).get(name, ())).items()
            if code not in kept and not (-99 < code < 0 and name in never_negative)
        }
    plain = {code for each in verdicts.values() for code in each if each[code] == Verdict.PLAIN}
    for name, each in verdicts.items():
        for code in each:
            if each[code] == Verdict.DOUBTFUL and code not in plain:
                raise _in_doubt(table, name, columns[name], code)
    found = {name: [c for c in each if each[c] and c in plain] for name, each in verdicts.items()}
    for code, (count, names, row) in _blank(columns, found).items():
        table.note(
            f"Took {counted(count, 'cell')} with the placeholder {code:.10g} as missing, in {names}, "
            f"first on {table.place(row)}. If it is a real value, give --keep={code:.10g}"
        )
    own = {name: sorted({*codes[name], *found[name]} - set(everywhere)) for name in columns}
    return {name: each for name, each in own.items() if each}


def blank_impossible(table: Table, name: str, values: np.ndarray, wrong: np.ndarray, why: str) -> None:
    """Blank the `wrong` values in place, unless they are common. `why` is such as "is negative"."""
    count = int(wrong.sum())
    if not count:
        return
    fault = f"{table.describe(name, int(wrong.argmax()))} {why}"
    if count > max(COMMON * np.count_nonzero(~np.isnan(values)), 3):
        raise InputError(
            f"{fault}, like {count - 1:,} more: too many to be strays. Check that it is the right column, in "
            f"the right unit. A value that means 'no reading' can be declared with --missing '{name}=VALUE'."
        )
    values[wrong] = np.nan
    table.note(f"{fault}. Took {'it' if count == 1 else f'{count:,} such cells'} as missing.")


def _blank(
    columns: dict[str, np.ndarray], codes: dict[str, list[float]]
) -> dict[float, tuple[int, str, int]]:
    """For each code that was there: how many cells had it, in which columns, and a first row."""
    hits: dict[float, dict[str, np.ndarray]] = {}
    for name, values in columns.items():
        for code in dict.fromkeys(codes[name]):
            if len(rows := np.flatnonzero(np.isin(values, placeholders([code])))):
                values[rows] = np.nan
                hits.setdefault(code, {})[name] = rows
    return {
        code: (sum(map(len, rows.values())), quoted(list(rows), 3), min(int(r[0]) for r in rows.values()))
        for code, rows in hits.items()
    }


def _in_doubt(table: Table, name: str, values: np.ndarray, code: float) -> InputError:
    is_code = values == code
    others = values[~is_code]
    return InputError(
        f"{name!r} is exactly {code:.10g} in {counted(is_code.sum(), 'cell')}, first on "
        f"{table.place(int(is_code.argmax()))}, and otherwise {np.nanmin(others, initial=np.inf):.6g} to "
        f"{np.nanmax(others, initial=-np.inf):.6g}. If that means 'no reading', give "
        f"--missing '{name}={code:.10g}'; if it is a real value, --keep '{name}={code:.10g}'."
    )
