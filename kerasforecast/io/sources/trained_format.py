"""What was said of how the training file was saved. A later file need not be saved that way."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from kerasforecast.core.options import Format
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.missing import by_column

_OVERRULABLE = ("sheet", "separator", "decimal", "encoding", "header_row")


def with_trained_format[Options: Format](options: Options, overrides: Mapping[str, Any]) -> Options:
    """Training's options for a later file, of which the user has said `overrides`."""
    kept = {name for name in _OVERRULABLE if getattr(options, name) is not None and name not in overrides}
    # What is declared of a later file's values adds to what was declared in training.
    both = {
        name: [
            value if column is None else f"{column}={value}"
            for column, value in by_column(getattr(options, name)) + by_column(overrides[name])
        ]
        for name in {"missing", "keep"} & overrides.keys()
    }
    return replace(options, from_training=frozenset(kept), **{**overrides, **both})


def read_with_trained_format[Options: Format](read: Callable[[Options], Any], options: Options) -> Any:
    """Some options prove wrong only when columns are missed. As few as possible are then given up."""
    doubted = [name for name in ("separator", "header_row", "encoding") if name in options.from_training]
    messages = []
    for count in range(len(doubted) + 1):
        for given_up in combinations(doubted, count):
            unsaid: dict[str, Any] = dict.fromkeys(given_up)
            try:
                return read(replace(options, from_training=options.from_training - set(given_up), **unsaid))
            except InputError as error:
                if not doubted:
                    raise
                messages.append(str(error))
    if messages[0] == messages[-1]:
        raise InputError(messages[0])
    flags = " and ".join(f"--{name.replace('_', '-')}" for name in doubted)
    raise InputError(f"Read with the {flags} of training: {messages[0]}\nRead without: {messages[-1]}")
