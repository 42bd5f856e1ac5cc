"""Progress of long work, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_SHOWN = ContextVar("progress", default=False)
_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


@contextmanager
def showing(wanted: bool) -> Iterator[None]:
    """Whether `progress` shows anything within this block."""
    token = _SHOWN.set(wanted)
    try:
        yield
    finally:
        _SHOWN.reset(token)


class Bar:
    """A live bar on a terminal, and a line for each update in a log file."""

    def __init__(self) -> None:
        self.console = Console(stderr=True, highlight=False, markup=False)
        columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
        # Redrawn by hand, so that no thread or hidden cursor outlives an interruption.
        self._bar = Progress(*columns, console=self.console)
        self._task = self._bar.add_task("", total=1)

    def show(self, share: float, text: str) -> None:
        if not self.console.is_terminal:
            return self.console.print(text)
        self._bar.update(self._task, completed=share, description=text)
        with self.console.capture() as line:
            self.console.print(self._bar.get_renderable())
        self.console.file.write("\r" + line.get().rstrip("\n") + "\x1b[K")
        self.console.file.flush()
        return None

    def close(self) -> None:
        if self.console.is_terminal:
            self.console.line()


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to tell of each share that is done. Quick work shows nothing."""
    if not _SHOWN.get():
        yield lambda share: None
        return
    bar, due, done, shown = Bar(), time.monotonic() + _QUIET_SECONDS, 0.0, False

    def advance(share: float) -> None:
        nonlocal due, done, shown
        done += share
        if time.monotonic() >= due and done < 0.999:
            bar.show(done, f"{title}: {done:.0%}")
            due = time.monotonic() + (0.1 if bar.console.is_terminal else _SECONDS_BETWEEN_LOG_LINES)
            shown = True

    yield advance
    if shown:
        bar.show(1, f"{title}: done")
        bar.close()
