"""Progress for the work that comes before training."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to tell of each share that is done. Quick work shows nothing."""
    live = sys.stderr.isatty()
    due, done, shown = time.monotonic() + _QUIET_SECONDS, 0.0, False

    def advance(share: float) -> None:
        nonlocal due, done, shown
        done += share
        if time.monotonic() >= due and done < 0.999:
            print(f"{title}: {done:.0%}", end="\r" if live else "\n", file=sys.stderr, flush=True)
            due, shown = time.monotonic() + (0 if live else _SECONDS_BETWEEN_LOG_LINES), True

    yield advance
    if shown:
        print(f"{title}: done", file=sys.stderr)
