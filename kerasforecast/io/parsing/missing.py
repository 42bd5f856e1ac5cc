"""Values that the user declares to mean "no reading"."""

from typing import Any

import numpy as np

from kerasforecast.core.options import listed


def typed_number(value: Any) -> float:
    return float(value.replace(",", ".").replace("−", "-") if isinstance(value, str) else value)


def declared_missing(missing: Any) -> tuple[list[float], list[str]]:
    """The numbers and the words that mean "no reading"."""
    numbers, words = [], []
    for value in listed(missing):
        try:
            numbers.append(typed_number(value))
        except (ValueError, TypeError):
            words.append(str(value))
    return [number for number in numbers if np.isfinite(number)], words


def placeholders(missing: list[float]) -> list[float]:
    """Each value also as it comes out of a logger or a client that keeps single precision."""
    return sorted({*missing, *(float(np.float32(value)) for value in missing if abs(value) < 1e38)})
