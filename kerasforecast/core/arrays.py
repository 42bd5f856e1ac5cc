"""A model's inputs and outputs, as NumPy arrays by name."""

import re

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.errors import InputError


def refusal(message: str) -> InputError | None:
    """The error for a check that failed inside a model, if that is what a runtime's message tells of."""
    found = re.search(r"assertion failed: (.*)", message)
    return InputError(found[1].replace("] [", " ").strip("[]")) if found else None


def joined(replies: list[Arrays]) -> Arrays:
    """The replies to several batches, as one."""
    return {name: np.concatenate([reply[name] for reply in replies]) for name in replies[0]}


def finite(reply: Arrays, advice: str) -> Arrays:
    if not all(np.isfinite(values).all() for values in reply.values() if values.dtype.kind == "f"):
        raise InputError(f"The data's values are too large to forecast from. {advice}")
    return reply
