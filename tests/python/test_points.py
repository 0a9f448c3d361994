import gc
import inspect
import math
import pickle
import time
import weakref

import pytest
from helpers import BUILD, Gate, event_ns, eventually, profiling_queue, require, run_python

import gputimer
from gputimer import Timer


def test_an_interval_around_a_5_ms_kernel_is_within_1_percent_of_its_own_event(queue, spin):
    timer = Timer(queue)

    def attempt():
        with timer:
            event = spin(queue, ms=5)
        assert timer.ns >= event_ns(event)
        return timer.ns <= event_ns(event) * 1.01

    assert eventually(attempt)


def test_the_edges_of_an_adopted_event_time_its_kernel_exactly(queue, spin):
    timer, event = Timer(queue), spin(queue, ms=1)
    start, stop = timer.adopt(event, "start"), timer.adopt(event, edge="end")
    assert timer.elapsed_ns(start, stop) == event_ns(event)
    assert timer.elapsed_ns(stop=start, start=stop) == -event_ns(event)
    assert stop.native == event.int_ptr


def test_a_pending_point_is_not_ready_and_times_out(queue):
    timer = Timer("OpenCL", stream=queue.int_ptr)
    start = timer.record()
    with Gate(queue):
        stop = timer.record()
        assert not stop.ready
        assert timer.try_elapsed_ns(start, stop) is None
        assert stop.wait(0) is False
        began = time.monotonic()
        assert stop.wait(timeout=0.06) is False
        assert time.monotonic() - began >= 0.06
    assert stop.wait(math.inf) is True
    assert stop.ready
    assert timer.try_elapsed_ns(start, stop) == timer.elapsed_ns(start, stop) > 0


def test_a_point_can_be_recorded_on_another_queue_and_the_latest_record_wins(context, queue):
    other, point = profiling_queue(context), Timer(queue).point()
    with Gate(other):
        point.record(other)
        assert not point.ready
        point.record()
        assert point.wait(60)


@pytest.mark.parametrize("on_device", [False, True])
def test_a_timestamp_lies_between_host_reads(queue, on_device):
    timer = Timer(queue if on_device else "cpu")
    before = gputimer.now_ns()
    point = timer.record()
    ns, error_ns = point.timestamp_ns, point.timestamp_error_ns
    assert before - error_ns <= ns <= gputimer.now_ns() + error_ns


def test_the_host_clock_is_the_monotonic_one():
    assert time.monotonic_ns() <= gputimer.now_ns() <= time.monotonic_ns()


def test_an_unrecorded_point_is_an_error_from_every_reader():
    timer = Timer("cpu")
    cleared = timer.record()
    cleared.clear()
    for point in (timer.point(), cleared):
        for read in (
            lambda point: point.ready,
            lambda point: point.wait(),
            lambda point: point.timestamp_ns,
            lambda point: timer.elapsed_ns(timer.record(), point),
            lambda point: timer.try_elapsed_ns(point, timer.record()),
        ):
            with pytest.raises(gputimer.NotRecordedError):
                read(point)


def test_points_of_two_devices_cannot_be_subtracted(queue):
    timer = Timer(queue)
    with pytest.raises(gputimer.DeviceMismatchError, match="timestamp_ns"):
        timer.elapsed_ns(Timer("cpu").record(), timer.record())


def test_a_point_keeps_its_timer_and_no_longer():
    timer = Timer("cpu")
    alive, point = weakref.ref(timer), timer.record()
    del timer
    gc.collect()
    assert point.ready
    del point
    assert alive() is None


def test_closing_does_not_wait_and_makes_points_stale(queue):
    timer = Timer(queue)
    with Gate(queue):
        point = timer.record()
        timer.close()
    timer.close()
    assert "closed" in repr(timer)
    for use in (point.wait, timer.record, timer.start):
        with pytest.raises(gputimer.InvalidStateError, match="destroyed"):
            use()


def test_a_borrowed_handle_shares_the_timer_and_does_not_destroy_it(queue):
    timer = Timer(queue)
    start = timer.record()
    borrowed = Timer.from_handle(timer.handle)
    stop = borrowed.record()
    assert timer.elapsed_ns(start, stop) >= 0
    borrowed.close()
    with pytest.raises(gputimer.InvalidStateError):
        borrowed.record()
    assert start.ready
    with pytest.raises(gputimer.InvalidStateError):
        Timer.from_handle(12345)


def test_a_queue_without_profiling_is_refused_with_the_flag(context):
    with pytest.raises(gputimer.NoProfilingError, match="PROFILING_ENABLE") as caught:
        Timer(require("pyopencl").CommandQueue(context))
    # Errors cross process pools.
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), copy.status) == (gputimer.NoProfilingError, "GPT_ERROR_NO_PROFILING")


@pytest.mark.parametrize(
    "name", ["", "gpu", "cuda:x", "cuda:", "cuda:-1", "cpu\0x", "\udc80", "é" * 99]
)
def test_a_bad_device_name_is_a_value_error_that_lists_the_good_ones(name):
    with pytest.raises(gputimer.Error, match="is not a device; use one of cpu") as caught:
        Timer(name)
    assert isinstance(caught.value, ValueError)


def test_other_opencl_objects_never_reach_the_driver(context, queue, spin):
    timer, event = Timer(queue), spin(queue, ms=0)
    for misuse in (
        lambda: Timer(context),
        lambda: Timer("opencl", event),
        lambda: Timer(queue, queue),
        lambda: timer.record(context),
        lambda: timer.adopt(queue),
    ):
        with pytest.raises(TypeError):
            misuse()
    for misuse in (lambda: Timer("cuda", queue), lambda: Timer("cpu").adopt(event)):
        with pytest.raises(gputimer.DeviceMismatchError, match="opencl"):
            misuse()


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("Timer()", TypeError),
        ("Timer(None)", TypeError),
        ("Timer(0)", TypeError),
        ("Timer(b'cpu')", TypeError),
        ("Timer('opencl')", gputimer.InvalidArgumentError),
        ("Timer('opencl', True)", TypeError),
        ("Timer('opencl', -1)", ValueError),
        ("Timer('opencl', 2**64)", ValueError),
        ("gputimer.Point()", TypeError),
        ("timer.elapsed_ns(point)", TypeError),
        ("timer.elapsed_ns(point, 5)", TypeError),
        ("timer.elapsed_ns(point, point, point)", TypeError),
        ("timer.elapsed_ns(point, start=point)", TypeError),
        ("timer.record(queue=None)", TypeError),
        ("timer.record(point)", TypeError),
        ("timer.adopt(1, 'middle')", ValueError),
        ("point.wait(-1)", ValueError),
        ("point.wait(math.nan)", ValueError),
        ("point.wait('1')", TypeError),
        ("point.native", gputimer.UnsupportedError),
        ("pickle.dumps(timer)", TypeError),
    ],
)
def test_misuse_raises_and_the_timer_still_works(code, error):
    timer = Timer("cpu")
    point = timer.record()
    with pytest.raises(error):
        eval(code)
    assert timer.elapsed_ns(point, timer.record()) > 0


def test_info_describes_the_device(queue):
    info = Timer(queue).info
    assert (info.backend, info.device_name) == ("opencl", queue.device.name)
    assert {"adopt", "timestamp"} <= info.capabilities
    assert Timer(" CPU ").info.device == "cpu"


def test_help_shows_signatures():
    assert str(inspect.signature(Timer)) == "(target, stream=None)"
    assert str(inspect.signature(Timer("cpu").elapsed_ns)) == "(start, stop)"


def test_a_wait_without_a_limit_ends_where_the_point_may_never_be_submitted():
    code = """
        import ctypes, os, time, gputimer, pytest
        script = ctypes.CDLL(os.environ["GPUTIMER_BACKEND_PATH"] + "/libscript.so")
        script.script_stream.restype = ctypes.c_void_p
        stream = ctypes.c_void_p(script.script_stream(None))
        script.script_limit_waits(stream, ctypes.c_int64(120_000_000))
        timer = gputimer.Timer("scripted", stream.value)
        start = timer.record()
        script.script_hold(stream)
        with timer:
            stop = timer.record()
        assert not stop.wait(0.2)
        for wait in (
            stop.wait,
            lambda: stop.timestamp_ns,
            lambda: gputimer.Timer("cpu").elapsed_ns(start, stop),
            lambda: timer.ns,
        ):
            began = time.monotonic()
            with pytest.raises(gputimer.InvalidStateError, match="submit the commands"):
                wait()
            assert time.monotonic() - began > 0.1
        script.script_release(stream)
        assert stop.wait()
    """
    run_python(code, GPUTIMER_BACKEND_PATH=str(BUILD / "test-modules"))
