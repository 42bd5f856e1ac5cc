"""Under a mixed-precision policy, only the network computes in low precision.

The layers around it hold the user's units, which 8 bits of precision would spoil.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

import keras
import tensorflow as tf

_USERS: ContextVar[Any] = ContextVar("policy", default=None)


class FullPrecisionLayer(keras.layers.Layer):
    """Computes in float32, or float64, under any policy: for the user's units and a graph's operators."""

    def __init__(self, *, dtype: Any = None, **kwargs: Any) -> None:
        wide = keras.dtype_policies.get(dtype).compute_dtype == "float64"
        super().__init__(dtype="float64" if wide else "float32", **kwargs)


def widened(x: Any) -> Any:
    """`x` in float32 at least, for a sum over edges: in bfloat16, 256 + 1 is 256."""
    return tf.cast(x, tf.float32) if x.dtype.size < 4 else x


@contextmanager
def full_precision() -> Iterator[None]:
    """Layers made in this block are float32, except within `users_precision`."""
    token = _USERS.set(_USERS.get() or keras.config.dtype_policy())
    try:
        with _policy("float32"):
            yield
    finally:
        _USERS.reset(token)


def users_precision() -> AbstractContextManager[None]:
    return _policy(_USERS.get() or keras.config.dtype_policy())


@contextmanager
def _policy(policy: Any) -> Iterator[None]:
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy(policy)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
