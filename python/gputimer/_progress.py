"""A progress bar, for sweeps and for the commands that read large files."""

import sys
import time
from collections.abc import Callable

_WIDTH = 24
_SECONDS_BETWEEN_DRAWS = 0.1


def _someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class _Bar:
    def __init__(self, label: str, shown: bool) -> None:
        self._label, self._shown, self._line = label, shown, ""
        self._due = time.monotonic() + _SECONDS_BETWEEN_DRAWS

    def _show(self, done: float, step: str = "") -> None:
        if self._shown and (step or time.monotonic() >= self._due):
            self._due = time.monotonic() + _SECONDS_BETWEEN_DRAWS
            bar = ("#" * round(done * _WIDTH)).ljust(_WIDTH, ".")
            self._line = f"{self._label} [{bar}] {step or f'{done:4.0%}'}".ljust(len(self._line))
            print(f"\r{self._line}", end="", file=sys.stderr, flush=True)

    # Not @contextmanager, which writes to the exception that passes through, and some are frozen.
    def __enter__(self) -> Callable[..., None]:
        return self._show

    def __exit__(self, *error: object) -> None:
        if self._line:
            print(f"\r{' ' * len(self._line)}\r", end="", file=sys.stderr, flush=True)


def progress_bar(label: str, shown: bool | None = None) -> _Bar:
    """Gives `show(done, step="")`, which takes the share done. A named step is drawn at once.

    Without one, a quick job draws nothing. By default it shows in a terminal or a notebook.
    """
    return _Bar(label, _someone_is_watching() if shown is None else shown)
