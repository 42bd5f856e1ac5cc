"""Options are declared once, as dataclass fields, and serve both the command line and the estimators."""

from collections.abc import Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any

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
) -> Any:
    """A field that becomes `--its-name`.

    `many` makes the flag repeatable. A `file` option may hold a path or a table: it is not stored
    with a run, so whatever prediction needs from it belongs in the trained state. `at_predict`
    options can be given again to `predict` and `backtest`.
    """
    about = {"help": help, "kind": kind, "many": many, "metavar": metavar}
    return field(default=default, metadata={**about, "file": file, "at_predict": at_predict})


def listed(value: Any) -> list[Any]:
    """One value or several, as a list: Python callers may give either for a repeatable option."""
    if value is None:
        return []
    return list(value) if hasattr(value, "__iter__") and not isinstance(value, str) else [value]


@dataclass(kw_only=True)
class Format:
    """How a file was saved. Whatever is left at None is worked out from the file."""

    sheet: str | None = option(None, "The workbook's sheet to read.", metavar="NAME", at_predict=True)
    separator: str | None = option(None, "The character between cells.", metavar="CHAR", at_predict=True)
    decimal: str | None = option(None, "The decimal mark: . or ,", metavar="CHAR", at_predict=True)
    encoding: str | None = option(None, "The text encoding, such as cp1251.", metavar="NAME", at_predict=True)
    header_row: int | None = option(None, "The row that names the columns.", kind=int, at_predict=True)
    timezone: str | None = option(None, "The zone, such as Europe/Oslo.", metavar="ZONE", at_predict=True)
    day_first: bool | None = option(None, "Whether 01/02 is 1 February.", kind=bool, at_predict=True)
    # No option: which of the above were said of the training file. This file's own evidence overrules those.
    from_training: frozenset[str] = frozenset()


def option_fields(options: Any) -> list[Field]:
    """The fields of an options class that were declared with `option`."""
    return [each for each in fields(options) if each.metadata]
