"""What the package raises and warns with.

Messages are written once, with the command line's flags. In Python each flag reads as its parameter.
"""

import re
import sys
import traceback
import warnings
from contextvars import ContextVar

ON_COMMAND_LINE = ContextVar("ON_COMMAND_LINE", default=False)

_QUOTED = r"(?<!\w)'[^'\n]*'(?!\w)"
_NUMBER = r"-?\d+(?:\.\d+)?"
# What follows a flag is its value, not the rest of the sentence, if it is no plain word or is a keyword.
_VALUE = (
    rf"{_QUOTED}|[\w:+-]*[\d/=][\w/:=-]*(?:\.\d+[\w:]*)*|[.,](?=\s|$)|(?:none|paper|sir|strength|[A-Z]+)\b"
)
_FLAG = re.compile(
    rf"{_QUOTED}"  # the user's own text, matched only to be passed over
    r"|--set (?P<key>\w+)=(?P<setting>\.\.\.|\w+)"
    rf"|(?<![\w/-])--(?P<no>no-)?(?P<name>[a-z][a-z-]*[a-z])(?:[ =](?P<value>{_VALUE}))?"
)


class InputError(ValueError):
    """Something that the user can put right. The command line prints it and exits 2.

    Example:
        >>> str(InputError("Use a lower --test-size."))
        'Use a lower `test_size`.'
    """

    def __str__(self) -> str:
        return worded(super().__str__())


class DataWarning(UserWarning):
    """Something in the data that bears on how far a result can be trusted.

    Example:
        >>> warnings.simplefilter("error", DataWarning)  # doctest: +SKIP
    """


def warn(text: str) -> None:
    """The warning names the line that called into the package, which is the one that its reader knows."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())]
    depth = max(level for level, name in enumerate(modules, 1) if name.split(".")[0] == __package__)
    warnings.warn(worded(text), DataWarning, stacklevel=depth + 1)


def worded(text: str) -> str:
    """The text for whoever is calling: as it is on the command line, and with parameters in Python."""
    return text if ON_COMMAND_LINE.get() else in_python(text)


def in_python(text: str) -> str:
    def parameter(flag: re.Match[str]) -> str:
        if flag["key"]:
            return f'`settings={{"{flag["key"]}": {flag["setting"]}}}`'
        if not flag["name"]:
            return flag[0]
        value = flag["value"]
        if value and not re.fullmatch(f"{_NUMBER}|{_QUOTED}", value):
            value = repr(value)
        if f"--no-{flag['name']}" in text:
            value = str(not flag["no"])
        name = "settings" if flag["name"] == "set" else flag["name"].replace("-", "_")
        return f"`{name}={value}`" if value else f"`{name}`"

    return _FLAG.sub(parameter, text)
