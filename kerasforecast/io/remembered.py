"""What was said of how the training file was saved. A later file need not be saved that way."""

from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any, TypeVar

from kerasforecast.errors import InputError
from kerasforecast.io.options import Format

Options = TypeVar("Options", bound=Format)


class Remembered:
    """Marks an option's value as said of another file. Readers let a file's own evidence overrule it."""


class _Text(Remembered, str):
    pass


class _Number(Remembered, int):
    pass


def remembered(options: Options) -> Options:
    marked: dict[str, Any] = {
        name: (_Number if name == "header_row" else _Text)(value)
        for name in ("sheet", "separator", "decimal", "encoding", "header_row")
        if (value := getattr(options, name)) is not None
    }
    return replace(options, **marked)


def read_later_file(read: Callable[[Options], Any], options: Options) -> Any:
    """Some options prove wrong only when columns are missed. As few as possible are then given up."""
    doubted = [
        name
        for name in ("separator", "header_row", "encoding")
        if isinstance(getattr(options, name), Remembered)
    ]
    messages = []
    for count in range(len(doubted) + 1):
        for given_up in combinations(doubted, count):
            unsaid: dict[str, Any] = dict.fromkeys(given_up)
            try:
                return read(replace(options, **unsaid))
            except InputError as error:
                if not doubted:
                    raise
                messages.append(str(error))
    if messages[0] == messages[-1]:
        raise InputError(messages[0])
    flags = " and ".join(f"--{name.replace('_', '-')}" for name in doubted)
    raise InputError(f"Read with the {flags} of training: {messages[0]}\nRead without: {messages[-1]}")
