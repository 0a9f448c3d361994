"""The parts of regions that need Python: tasks and steps."""

from __future__ import annotations

import itertools
import sys
import weakref
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gputimer._core import Timer

# Not id(task): a new task may take the address of one that left a region open.
_task_numbers: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
_next_number = itertools.count(1)


def _asyncio_task() -> object:
    asyncio = sys.modules["asyncio"]
    loop = asyncio._get_running_loop()
    return None if loop is None else asyncio.current_task(loop)


def _trio_task() -> object:
    return sys.modules["trio"].lowlevel.current_task()


def _greenlet() -> object:
    running = sys.modules["greenlet"].getcurrent()
    # The one without a parent is the thread itself.
    return None if running.parent is None else running


# A task comes first, since libraries such as SQLAlchemy run parts of one in greenlets.
_SCHEDULERS = {"asyncio": _asyncio_task, "trio": _trio_task, "greenlet": _greenlet}


def current_task_number() -> int:
    """0 outside any task or greenlet."""
    for name, find in _SCHEDULERS.items():
        if name not in sys.modules:
            continue
        try:
            task = find()
        except (AttributeError, RuntimeError):  # still being imported, or not running
            continue
        if task is not None:
            return _task_numbers.get(task) or _task_numbers.setdefault(task, next(_next_number))
    return 0


class Step:
    """What Timer.step returns. The step is open already, and a `with` block ends it."""

    def __init__(self, timer: Timer) -> None:
        self._timer = timer

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self._timer.end_step()
