"""A region as a decorator. It times a function's work, and never just the making of its result."""

from __future__ import annotations

import contextlib
import functools
import inspect
import types
from collections.abc import AsyncGenerator, Callable, Generator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gputimer._core import Region, Timer

NewRegion = Callable[[], "Region"]
Function = Callable[..., Any]

# What a call may return with its work still to do. The last two are @contextmanager's.
_DEFERRED = frozenset(
    {
        types.GeneratorType,
        types.AsyncGeneratorType,
        types.CoroutineType,
        type(contextlib.contextmanager(lambda: iter(()))()),
        type(contextlib.asynccontextmanager(lambda: iter(()))()),  # type: ignore[arg-type,return-value]
    }
)


def _resumed(new_region: NewRegion, inner: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
    """Stands in for `inner`, with a region around each stretch in which that runs.

    It does not close `inner`, which others may hold. Otherwise letting go of it does that.
    """
    resume: Function = inner.send
    given = None
    while True:
        try:
            with new_region():
                # In a list, so that this frame does not keep an item alive for its consumer.
                item = [resume(given)]
        except StopIteration as end:
            return end.value
        finally:
            given = None
        try:
            resume, given = inner.send, (yield item.pop())
        except GeneratorExit:
            del inner, resume
            raise
        except BaseException as error:
            resume, given = inner.throw, error


def _async_resumed(new_region: NewRegion, make: Function) -> Function:
    """The same for the async generators that `make` gives. They have no `yield from`."""

    async def generator(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        inner = make(*arguments, **keywords)
        resume, given = inner.asend, None
        while True:
            try:
                with new_region():
                    item = [await resume(given)]
            except StopAsyncIteration:
                return
            finally:
                given = None
            try:
                resume, given = inner.asend, (yield item.pop())
            except GeneratorExit:
                await inner.aclose()
                raise
            except BaseException as error:
                resume, given = inner.athrow, error

    return generator


def _refusal(result: object) -> TypeError:
    if inspect.iscoroutine(result):
        result.close()
        return TypeError(
            "the function returns a coroutine, whose work the region would miss; decorate the "
            "`async def` function itself, or put `with timer.region(name):` around the await"
        )
    return TypeError(
        "the function returns a context manager, whose work the region would miss; put the "
        "region's decorator below @contextmanager, or a region around the `with` block"
    )


def _is_unstarted(generator: Any) -> bool:
    """One that has run is someone else's, and one from @types.coroutine is to be awaited."""
    awaitable = generator.gi_code.co_flags & inspect.CO_ITERABLE_COROUTINE
    return not awaitable and inspect.getgeneratorstate(generator) == inspect.GEN_CREATED


def _wrapper(
    timer: Timer, new_region: NewRegion, declares_work: bool, function: Function
) -> Function:
    def generator(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        with contextlib.closing(function(*arguments, **keywords)) as inner:
            return (yield from _resumed(new_region, inner))

    async def coroutine(*arguments: Any, **keywords: Any) -> Any:
        with new_region():
            return await function(*arguments, **keywords)

    def call(*arguments: Any, **keywords: Any) -> Any:
        with new_region() as region:
            result = function(*arguments, **keywords)
            if type(result) not in _DEFERRED or not timer.enabled:
                return result
            if inspect.isgenerator(result):
                # Work that was declared is the call's own.
                follows = _is_unstarted(result) and not declares_work
                return _resumed(new_region, result) if follows else result
            if inspect.isasyncgen(result):
                follows = inspect.isasyncgenfunction(inspect.unwrap(function)) and not declares_work
                return _async_resumed(new_region, lambda: result)() if follows else result
            region._abandon()
            raise _refusal(result)

    def is_kind(test: Callable[[object], bool]) -> bool:
        return test(function) or test(type(function).__call__)

    if is_kind(inspect.isgeneratorfunction):
        return generator
    if is_kind(inspect.isasyncgenfunction):
        return _async_resumed(new_region, function)
    return coroutine if is_kind(inspect.iscoroutinefunction) else call


def timed(timer: Timer, new_region: NewRegion, declares_work: bool, function: Function) -> Function:
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(timed(timer, new_region, declares_work, function.__func__))
    if not callable(function):
        raise TypeError(f"a region decorates a function, not {type(function).__name__}")
    if inspect.isclass(function) and {"__enter__", "__aenter__"} & set(dir(function)):
        raise TypeError(
            "a region around a context manager's class would time only its making; decorate its "
            "methods, or put a region around the `with` block"
        )
    wrapper = _wrapper(timer, new_region, declares_work, function)
    if declares_work and (
        inspect.isgeneratorfunction(wrapper) or inspect.isasyncgenfunction(wrapper)
    ):
        raise TypeError(
            "a generator has a region for each time that it resumes, so its bytes and flops are "
            "unclear; call timer.current_region().add_work(...) inside it"
        )
    return functools.update_wrapper(wrapper, function)
