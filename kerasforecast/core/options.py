"""Options are declared once, as dataclass fields, and serve both the command line and the estimators."""

import math
from collections.abc import Sequence
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from kerasforecast.errors import InputError

Names = str | Sequence[str]


def option(
    default: Any,
    help: str,
    *,
    kind: type = str,
    many: bool = False,
    metavar: str | None = None,
    file: bool = False,
    at_predict: bool = False,
    low: float | None = None,
    high: float | None = None,
) -> Any:
    """A field that becomes `--its-name`.

    `many` makes the flag repeatable. A `file` option may hold a path or a table: it is not stored
    with a run, so whatever prediction needs from it belongs in the trained state. `at_predict`
    options can be given again to `predict` and `backtest`. A number must lie from `low` to `high`.
    """
    about = {"help": help, "kind": kind, "many": many, "metavar": metavar, "low": low, "high": high}
    return field(default=default, metadata={**about, "file": file, "at_predict": at_predict})


def check_number(
    name: str, value: Any, *, whole: bool = True, low: float | None = None, high: float | None = None
) -> None:
    """Refuse a value of the option `name` that is of the wrong type, or out of its bounds."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if (
        is_number
        and math.isfinite(value)
        and (low is None or value >= low)
        and (high is None or value <= high)
    ):
        return
    bounds = "" if low is None else f" of {low:,} or more"
    if high is not None:
        bounds = f" up to {high:,}" if low is None else f" from {low:,} to {high:,}"
    kind = "a whole number" if whole else "a number"
    raise InputError(f"--{name.replace('_', '-')} must be {kind}{bounds}, not {value!r}.")


def listed(value: Any) -> list[Any]:
    """One value or several, as a list: Python callers may give either for a repeatable option."""
    if value is None:
        return []
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


@dataclass(kw_only=True)
class Format:
    """How a file was saved. Whatever is left at None is worked out from the file."""

    sheet: str | None = option(
        None, "The workbook's sheet to read; A/B reads two.", metavar="NAME", at_predict=True
    )
    separator: str | None = option(None, "The character between cells.", metavar="CHAR", at_predict=True)
    decimal: str | None = option(None, "The decimal mark: . or ,", metavar="CHAR", at_predict=True)
    encoding: str | None = option(None, "The text encoding, such as cp1251.", metavar="NAME", at_predict=True)
    header_row: int | None = option(None, "The row that names the columns.", kind=int, at_predict=True)
    timezone: str | None = option(None, "The zone, such as Europe/Oslo.", metavar="ZONE", at_predict=True)
    day_first: bool | None = option(None, "Whether 01/02 is 1 February.", kind=bool, at_predict=True)
    # No option: which of the above were said of the training file. This file's own evidence overrules those.
    from_training: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for each in option_fields(self):
            about, given = each.metadata, getattr(self, each.name)
            if about["kind"] in (int, float) and not (given is None and each.default is None):
                bounds = {"whole": about["kind"] is int, "low": about["low"], "high": about["high"]}
                for value in listed(given) if about["many"] else [given]:
                    check_number(each.name, value, **bounds)


def option_fields(options: Any) -> list[Field]:
    """The fields of an options class that were declared with `option`."""
    return [each for each in fields(options) if each.metadata]
