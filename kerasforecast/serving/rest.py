"""Requests and replies in the column form of TF Serving's REST API."""

from typing import Any

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.serving.signature import NAME


def request_body(request: Arrays, blank: float = np.nan) -> dict[str, Any]:
    """A body for `json.dumps`. By default a blank stays NaN, which every export accepts; null is refused."""
    inputs = {
        name: plain(
            np.where(np.isnan(array), blank, array.astype(float)) if array.dtype.kind == "f" else array
        )
        for name, array in request.items()
    }
    return {"signature_name": NAME, "inputs": inputs}


def reply_body(reply: Arrays) -> dict[str, Any]:
    outputs = {name: plain(array) for name, array in reply.items()}
    # The server leaves out the name of a lone output.
    return {"outputs": outputs if len(outputs) > 1 else next(iter(outputs.values()))}


def plain(array: Any) -> Any:
    """Nested lists of Python's own numbers and text."""
    array = np.asarray(array)
    if array.dtype.kind in "OS":
        array = np.frompyfunc(_text, 1, 1)(array)
    return np.asarray(array).tolist()


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
