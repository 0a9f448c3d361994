import asyncio
import contextlib
import inspect
import weakref

import pytest
from helpers import counts


def test_a_generator_is_timed_only_while_it_runs(timer):
    @timer.region("load")
    def batches():
        for number in range(3):
            with timer.region("decode"):
                pass
            yield number

    for _ in batches():
        timer.begin("train").end()
    assert inspect.isgeneratorfunction(batches)
    assert counts(timer) == {"load": 4, "load/decode": 3, "train": 3}


def test_a_generator_still_takes_values_and_errors_and_is_closed(timer):
    seen = []

    @timer.region("echo")
    def echo():
        try:
            try:
                seen.append((yield 1))
                yield 2
            except KeyError:
                yield 3
            return 4
        finally:
            seen.append("closed")

    generator = echo()
    assert [next(generator), generator.send("sent"), generator.throw(KeyError())] == [1, 2, 3]
    with pytest.raises(StopIteration, match="4"):
        next(generator)
    next(generator := echo())
    generator.close()
    assert seen == ["sent", "closed", "closed"]
    assert timer.report().open == 0


def test_a_generator_keeps_no_item_alive(timer):
    class Batch:
        pass

    generator = timer.region("load")(lambda: (Batch() for _ in range(2)))()
    item = weakref.ref(next(generator))
    assert item() is None
    assert counts(timer) == {"load": 2}


def test_a_generator_that_a_function_hands_out_again_loses_nothing(timer):
    shared = (number for number in range(3))
    get = timer.region("get")(lambda: shared)
    assert [next(get()) for _ in range(3)] == [0, 1, 2]
    assert list(timer.region("load", bytes=8)(lambda: (n for n in range(2)))()) == [0, 1]
    assert timer.report()["load"].bytes == 8


def test_an_async_generator_is_timed_only_while_it_runs(timer):
    @timer.region("tokens")
    async def tokens():
        for number in range(3):
            await asyncio.sleep(0)
            with contextlib.suppress(KeyError):
                yield number

    async def main():
        async for _ in tokens():
            timer.begin("send").end()
        early = tokens()
        assert [await early.asend(None), await early.athrow(KeyError())] == [0, 1]
        await early.aclose()

    asyncio.run(main())
    assert inspect.isasyncgenfunction(tokens)
    assert counts(timer) == {"tokens": 6, "send": 3}


def test_below_contextmanager_it_times_the_entry_and_the_exit(timer):
    @contextlib.contextmanager
    @timer.region("opened")
    def opened():
        yield

    with opened():
        timer.begin("body").end()
    assert counts(timer) == {"opened": 2, "body": 1}


def test_an_object_with_an_async_call_is_timed_while_awaited(timer):
    class Handler:
        async def __call__(self):
            timer.begin("inner").end()

    asyncio.run(timer.region("handler")(Handler())())
    assert counts(timer) == {"handler": 1, "handler/inner": 1}


def test_the_mere_making_of_a_coroutine_or_context_manager_is_refused(timer):
    async def coroutine():
        return 7

    @contextlib.contextmanager
    def manager():
        yield

    made = timer.region("x")(lambda: coroutine())
    with pytest.raises(TypeError, match="returns a coroutine"):
        made()
    with pytest.raises(TypeError, match="below @contextmanager"):
        timer.region("x")(manager)()
    with pytest.raises(TypeError, match="add_work"):
        timer.region("x", bytes=8)(lambda: (yield))
    with pytest.raises(TypeError, match="manager's class"):
        timer.region("x")(contextlib.ExitStack)
    assert counts(timer) == {"x": 0}
    timer.enabled = False
    assert asyncio.run(made()) == 7
