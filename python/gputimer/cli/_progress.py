"""A progress bar for the commands that read large files."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WIDTH = 30
_SECONDS_BETWEEN_DRAWS = 0.1


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function of the share done. It draws on a terminal only, and not for a quick job."""
    due = time.monotonic() + _SECONDS_BETWEEN_DRAWS if sys.stderr.isatty() else float("inf")
    line = ""

    def show(done: float) -> None:
        nonlocal due, line
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_DRAWS
            line = f"{label} [{'#' * round(done * _WIDTH):<{_WIDTH}}] {done:4.0%}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
