"""A model's inputs and outputs, as NumPy arrays by name."""

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.errors import InputError


def joined(replies: list[Arrays]) -> Arrays:
    """The replies to several batches, as one."""
    return {name: np.concatenate([reply[name] for reply in replies]) for name in replies[0]}


def finite(reply: Arrays, advice: str) -> Arrays:
    if not all(np.isfinite(values).all() for values in reply.values()):
        raise InputError(f"The data's values are too large to forecast from. {advice}")
    return reply
