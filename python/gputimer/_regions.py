"""The parts of regions that need Python: decorators, asyncio tasks and steps."""

from __future__ import annotations

import functools
import itertools
import sys
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gputimer._core import Region, Timer

# Not id(task): a new task may take the address of one that left a region open.
_task_numbers: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
_next_number = itertools.count(1)


def current_task_number() -> int:
    """0 outside an asyncio task."""
    try:
        task = sys.modules["asyncio"].current_task()
    except (KeyError, AttributeError, RuntimeError):  # not imported, or not yet, or no loop
        return 0
    return 0 if task is None else _task_numbers.setdefault(task, next(_next_number))


def timed(new_region: Callable[[], Region], function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `function` so that each call is one region."""
    import inspect

    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(timed(new_region, function.__func__))
    if not callable(function):
        raise TypeError(f"a region decorates a function, not {type(function).__name__}")
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError(
            "a generator does its work after the call has returned, so the region would be empty; "
            "put `with timer.region(name):` inside it, or around its consumer"
        )

    async def timed_coroutine(*arguments: Any, **keywords: Any) -> Any:
        with new_region():
            return await function(*arguments, **keywords)

    def timed_call(*arguments: Any, **keywords: Any) -> Any:
        with new_region():
            return function(*arguments, **keywords)

    is_async = inspect.iscoroutinefunction(function)
    return functools.update_wrapper(timed_coroutine if is_async else timed_call, function)


class Step:
    """What Timer.step returns. The step is open already, and a `with` block ends it."""

    def __init__(self, timer: Timer) -> None:
        self._timer = timer

    def __enter__(self) -> None:
        pass

    def __exit__(self, *error: object) -> None:
        self._timer.end_step()
