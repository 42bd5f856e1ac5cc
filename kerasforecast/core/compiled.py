"""Compiling with Numba, and running compiled work on every core."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from numba import njit


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """The machine code is kept between runs, unless there is no folder that can be written to."""
    compiler: Any = partial(njit, nogil=True, error_model="numpy")
    try:
        return compiler(function, cache=True)
    except RuntimeError:
        return compiler(function)


def on_all_cores[Result](work: Callable[..., Result], *batches: Iterable[Any]) -> Iterator[Result]:
    """`map`, with a thread for each core that this process may use."""
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        yield from pool.map(work, *batches)
