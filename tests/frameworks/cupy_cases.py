"""The real CuPy, on AMD's real runtime."""

import gc
import weakref

import cupy
import pytest
from cupy import cuda
from real_software import FAKE_HSA, MS, assert_times_work

import gputimer
from gputimer import Timer

_module = cupy.RawModule(path=str(FAKE_HSA.with_name("busy_for.hsaco")))


def work(ns):
    _module.get_function("busy_for")((1,), (1,), (cupy.int64(ns),))


def case_every_kind_of_stream_is_timed_and_followed():
    following = [Timer(target) for target in ("cuda", "hip", "cuda:0", cuda.Device(0))]
    assert {timer.info.device for timer in following} == {"hip:0"}
    made = cuda.Stream(non_blocking=True)
    for stream in (made, cuda.Stream.from_external(made), cuda.Stream(), cuda.Stream.null):
        with stream:
            for timer in (Timer(stream), *following):
                assert_times_work(timer, work)


def case_a_second_device():
    first, numbered = Timer("cuda"), Timer("cuda:0")
    with cuda.Device(1), cuda.Stream(non_blocking=True) as stream:
        with pytest.raises(gputimer.DeviceMismatchError, match="hip:1"):
            first.record()
        assert numbered.record().wait()
        assert_times_work(Timer("cuda"), work)
    assert Timer(stream).info.device == "hip:1"
    with pytest.raises(gputimer.DeviceMismatchError):
        first.record(stream)


def case_adopted_events_are_kept_alive_and_need_timing():
    timer, stream = Timer("cuda"), cuda.get_current_stream()
    start = timer.adopt(stream.record(cuda.Event()))
    work(2 * MS)
    stop = timer.adopt(stream.record(cuda.Event()))
    gc.collect()
    assert timer.elapsed_ns(start, stop) >= 2 * MS
    for event in (cuda.Event(), stream.record(cuda.Event(disable_timing=True))):
        with pytest.raises(gputimer.NoProfilingError):
            timer.adopt(event)


def case_a_stream_lives_as_long_as_its_timer_or_a_point_of_it():
    stream = cuda.Stream()
    alive = weakref.ref(stream)
    point = Timer(stream).record()
    del stream
    gc.collect()
    point.record()
    assert point.wait()
    del point
    gc.collect()
    assert alive() is None


def case_a_region_keeps_the_current_stream_that_it_must_end_on():
    timer = Timer("cuda")
    with cuda.Stream(non_blocking=True) as stream:
        region = timer.begin("step")
        work(MS)
    alive = weakref.ref(stream)
    del stream
    assert alive() is not None
    region.end()
    assert timer.report()["step"].total_ns >= MS
    del region
    assert alive() is None


def case_a_capture_survives_a_record_and_its_graph_is_timed():
    timer = Timer("cuda")
    work(1)
    with cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        work(2 * MS)
        with pytest.raises(gputimer.CapturingError):
            timer.record()
        graph = stream.end_capture()
        with timer:
            graph.launch()
    assert timer.ns >= 2 * MS


def case_a_region_in_a_graph_is_measured_at_every_replay():
    timer = Timer("cuda")
    work(1)
    with cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        with timer.region("decode"):
            work(MS)
        graph = stream.end_capture()
        for _ in range(10):
            graph.launch()
        stream.synchronize()
    row = timer.report()["decode"]
    assert (row.replayed, row.dropped) == (10, 0)
    assert row.min_ns == pytest.approx(MS, rel=0.01)


def case_a_bench_follows_the_current_stream():
    work(1)
    with cuda.Stream(non_blocking=True):
        result = gputimer.bench(lambda: work(MS), "cuda")
    assert result.ns == pytest.approx(MS, rel=0.01), result


def case_regions_far_ahead_of_a_python_callback_do_not_deadlock():
    """A record that spins on a full hardware queue must not keep the callback from the GIL."""
    timer = Timer("cuda")
    with cuda.Stream(non_blocking=True) as stream:
        work(500 * MS)
        stream.launch_host_func(lambda _: None, None)
        for _ in range(7000):
            with timer.region("work"):
                work(1000)
        stream.synchronize()
    row = timer.report()["work"]
    assert row.count + row.dropped == 7000
