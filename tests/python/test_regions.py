import asyncio
import inspect
import os
import signal
import threading

import pytest
from helpers import ROOT, Gate, counts, event_ns, profiling_queue, require, run_python

import gputimer


def test_blocks_nest_and_an_exception_closes_them(timer):
    with pytest.raises(ZeroDivisionError), timer.region("step"), timer.region("forward"):
        _ = 1 / 0
    with timer.region("after"):
        pass
    assert counts(timer) == {"step": 1, "step/forward": 1, "after": 1}


def test_a_decorator_times_each_call_even_recursive_ones(timer):
    @timer.region("fall", flops=5)
    def fall(depth, *, result):
        """Falls."""
        return fall(depth - 1, result=result) if depth else result

    @timer.region
    def bare():
        pass

    assert fall(1, result=7) == 7
    bare()
    assert fall.__doc__ == "Falls."
    assert counts(timer) == {"fall": 1, "fall/fall": 1, bare.__qualname__: 1}
    assert timer.report()["fall"].flops == 5


def test_asyncio_tasks_do_not_adopt_each_others_regions(timer):
    @timer.region("inner")
    async def inner():
        await asyncio.sleep(0.002)

    async def work(name, parent=None):
        with timer.region(name, parent=parent):
            await asyncio.sleep(0)
            await inner()

    async def main():
        with timer.region("main") as region:
            await asyncio.gather(work("a"), work("b"), work("c", region))

    asyncio.run(main())
    assert inspect.iscoroutinefunction(inner)
    paths = ["main", "a", "a/inner", "b", "b/inner", "main/c", "main/c/inner"]
    assert counts(timer) == dict.fromkeys(paths, 1)
    assert timer.report()["a", "inner"].total_ns > 1_000_000


def test_greenlets_do_not_adopt_each_others_regions(timer):
    gevent = require("gevent")

    def serve():
        for _ in range(20):
            with timer.region("request"):
                gevent.sleep(0)
                timer.begin("query").end()

    with timer.region("main"):
        gevent.joinall([gevent.spawn(serve) for _ in range(4)], raise_error=True)
        timer.begin("after").end()
    assert counts(timer) == {"main": 1, "main/after": 1, "request": 80, "request/query": 80}


def test_trio_tasks_do_not_adopt_each_others_regions(timer):
    trio = require("trio")

    async def serve():
        with timer.region("request"):
            await trio.sleep(0.001)
            timer.begin("query").end()

    async def main():
        async with trio.open_nursery() as nursery:
            for _ in range(4):
                nursery.start_soon(serve)

    trio.run(main)
    assert counts(timer) == {"request": 4, "request/query": 4}


def test_the_current_region_is_a_parent_for_workers_and_takes_work(timer):
    assert timer.current_region() is None
    with timer.region("step"):
        current = timer.current_region()
        current.add_work(bytes=8)
        thread = threading.Thread(target=lambda: timer.begin("worker", parent=current).end())
        thread.start()
        thread.join()
        timer.begin("apart", top=True).end()
        with pytest.raises(gputimer.InvalidStateError, match="that opened it"):
            current.end()
    assert counts(timer) == {"step": 1, "step/worker": 1, "apart": 1}
    assert timer.report()["step"].bytes == 8


def test_a_region_ends_on_another_stream(queue, spin):
    timer, other = gputimer.Timer(queue), profiling_queue(queue.context)
    region = timer.begin("across")
    queue.finish()
    kernel = spin(other, ms=3)
    region.end(stream=other)
    assert timer.report()["across"].total_ns >= event_ns(kernel)


def test_begin_laps_and_an_end_on_another_thread(timer):
    region = timer.begin("read").lap("solve")
    thread = threading.Thread(target=region.end)
    thread.start()
    thread.join()
    with pytest.raises(gputimer.InvalidStateError, match="not open"):
        region.end()
    assert counts(timer) == {"read": 1, "solve": 1}


def test_a_forgotten_region_is_dropped_and_adopts_nothing(timer):
    timer.begin("forgotten")
    with timer.region("next"):
        pass
    assert counts(timer) == {"forgotten": 0, "next": 1}
    assert timer.report().dropped_by == {"unfinished": 1}


def test_misuse(timer):
    with pytest.raises(TypeError, match="str"):
        timer.region(3)
    with pytest.raises(gputimer.LimitError, match="shorten"):
        timer.begin("x" * 5000)
    with pytest.raises(ValueError, match="work"):
        timer.begin("x", bytes=-1)
    region = timer.region("x")
    with region, pytest.raises(gputimer.InvalidStateError, match="open already"), region:
        pass
    assert counts(timer) == {"x": 1}


def test_switching_off(timer):
    timer.enabled = False
    with timer.region("off") as region:
        region.lap("still off").add_work(bytes=-1)
    timer.current_region().add_work(bytes=1)
    timer.begin("", stream="no stream", parent=region).end(stream="nor this")
    assert not timer.enabled
    assert counts(timer) == {}


def test_the_environment_switches_every_timer_off():
    code = """
        import gputimer
        timer = gputimer.Timer("cpu")
        timer.enabled = True
        with timer, timer.region("x"): pass
        print(timer.enabled, len(timer.report()), timer.ns >= 0)
    """
    assert run_python(code, GPUTIMER_REGIONS=" Off").stdout == "False 0 True\n"
    assert "on or off" in run_python(code, check=False, GPUTIMER_REGIONS="maybe").stderr


def test_steps_are_collected_once_the_device_has_finished_them(queue, spin):
    timer = gputimer.Timer(queue)
    events = []
    with Gate(queue):
        for number in (5, 6):
            with timer.step(number), timer.region("kernel"):
                events.append(spin(queue, ms=number))
        assert timer.finished_steps() == []
        assert timer.report(wait=False).pending == 2
    steps = timer.finished_steps(wait=True)
    assert [step.step for step in steps] == [5, 6]
    for step, event in zip(steps, events, strict=True):
        assert step.totals_ms()["kernel"] >= event_ns(event) / 1e6
    assert timer.finished_steps() == []


def test_ctrl_c_ends_the_wait_of_a_report_and_loses_nothing(queue):
    timer = gputimer.Timer(queue)
    previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)

    def interrupted_report():
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGUSR1)).start()
        timer.report(reset=True)

    with Gate(queue):
        timer.begin("held").end()
        with pytest.raises(KeyboardInterrupt):
            interrupted_report()
    signal.signal(signal.SIGUSR1, previous)
    assert counts(timer) == {"held": 1}


def test_the_example_logs_every_step(tmp_path, context):
    example = str(ROOT / "examples/python/regions.py")
    code = f"import os, runpy; os.chdir({str(tmp_path)!r}); runpy.run_path({example!r})"
    lines = run_python(code, PYOPENCL_CTX="portable").stdout.splitlines()
    assert [line[0] for line in lines[:4]] == list("0123")
    assert gputimer.Report.load(tmp_path / "run.json")["step", "backward"].count == 4
