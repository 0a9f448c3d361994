"""CUDA behaviour on real kernels. `python cuda_cases.py NAME` runs one case.

Each has a process of its own, since several ruin the context and any might hang.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from cuda_driver import DISABLE_TIMING, HERE, OUT, PER_THREAD_STREAM, Driver

import gputimer

CASES = {}
WORK_NS = 2_000_000
CAPTURE_MODES = (0, 1, 2)


def case(function):
    CASES[function.__name__] = function
    return function


def on_another_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def assert_times_work(cu, timer, stream):
    """The timer must be on `stream`, which is of the current context."""
    spin = cu.spinner()
    # Events are made ahead, since any call that allocates may wait for the held stream.
    start, stop = timer.record(), timer.record()
    readings = []
    for _ in range(5):
        with cu.held(stream):
            start.record()
            spin(stream, WORK_NS)
            stop.record()
            assert not stop.ready
        readings.append(timer.elapsed_ns(start, stop))
    assert min(readings) == pytest.approx(WORK_NS, abs=20_000), readings


@case
def a_kernel_of_known_length_on_every_kind_of_stream(cu):
    for stream in (cu.stream(), cu.stream(flags=0), 0, 1, PER_THREAD_STREAM):
        assert_times_work(cu, gputimer.Timer("cuda", stream=stream), stream)


@case
def work_on_another_stream_is_not_counted(cu):
    timer, other = gputimer.Timer("cuda", stream=cu.stream()), cu.stream()
    cu.spinner()(other, 50 * WORK_NS)
    readings = [timer.elapsed_ns(timer.record(), timer.record()) for _ in range(50)]
    assert min(readings) < WORK_NS


@case
def a_thread_with_no_context_is_left_with_none(cu):
    stream = cu.stream()

    def use():
        for timer in (gputimer.Timer("cuda", stream=stream), gputimer.Timer("cuda")):
            start = timer.record()
            assert timer.elapsed_ns(start, timer.record()) >= 0
            assert start.timestamp_error_ns > 0
        return cu.CtxGetCurrent(OUT)

    assert on_another_thread(use) == 0


@case
def contexts_are_devices_apart(cu):
    primary = gputimer.Timer("cuda", stream=cu.stream())
    for device in range(cu.DeviceGetCount(OUT)):
        context, stream = cu.CtxCreate(OUT, 0, device), cu.stream()
        timer = gputimer.Timer("cuda", stream=stream)
        assert_times_work(cu, timer, stream)
        assert primary.record().wait()
        with pytest.raises(gputimer.Error, match="different device contexts"):
            timer.elapsed_ns(primary.record(), timer.record())
        assert cu.CtxGetCurrent(OUT) == context


@case
def a_green_context_is_timed_or_refused(cu):
    earlier = [gputimer.Timer("cuda"), gputimer.Timer("cuda:0")]
    green = cu.green_context()
    cu.CtxPushCurrent(cu.CtxFromGreenCtx(OUT, green))
    with pytest.raises(gputimer.DeviceMismatchError, match="default stream"):
        earlier[0].record()
    with pytest.raises(gputimer.DeviceMismatchError, match="green context"):
        earlier[1].record(0)
    assert_times_work(cu, gputimer.Timer("cuda"), None)
    stream = cu.GreenCtxStreamCreate(OUT, green, 1, 0)
    assert_times_work(cu, gputimer.Timer("cuda", stream=stream), stream)


@case
def timestamps_lie_between_host_reads(cu):
    timer, spin = gputimer.Timer("cuda"), cu.spinner()
    for _ in range(20):
        before_ns = gputimer.now_ns()
        spin(None, WORK_NS)
        point = timer.record()
        point.wait()
        after_ns = gputimer.now_ns()
        assert point.timestamp_ns + point.timestamp_error_ns >= before_ns + WORK_NS * 0.99
        assert point.timestamp_ns - point.timestamp_error_ns <= after_ns


@case
def adopted_events_give_the_drivers_figure_or_a_reason(cu):
    stream = cu.stream()
    timer = gputimer.Timer("cuda", stream=stream)
    events = [cu.recorded_event(stream) for _ in range(2)]
    assert timer.elapsed_ns(*map(timer.adopt, events)) == pytest.approx(
        cu.elapsed_ns(*events), abs=1
    )
    for unusable in (cu.recorded_event(stream, DISABLE_TIMING), cu.EventCreate(OUT, 0)):
        with pytest.raises(gputimer.Error, match="timing disabled"):
            timer.adopt(unusable)
    cu.CtxCreate(OUT, 0, 0)
    foreign = cu.recorded_event(None)
    cu.EventSynchronize(foreign)
    with pytest.raises(gputimer.Error, match="another device or context"):
        timer.adopt(foreign)


@case
def a_capture_survives_every_call_on_any_thread(cu):
    captured, other, spin = cu.stream(), cu.stream(), cu.spinner()

    def use():
        with pytest.raises(gputimer.Error, match="graph"):
            gputimer.Timer("cuda", stream=captured).record()
        timer = gputimer.Timer("cuda", stream=other)
        start = timer.record()
        assert timer.elapsed_ns(start, timer.record()) >= 0
        assert start.timestamp_error_ns > 0

    for mode in CAPTURE_MODES:
        cu.StreamBeginCapture(captured, mode)
        spin(captured, 1)
        use()
        on_another_thread(use)
        spin(captured, 1)
        assert cu.captured_nodes(captured) == 2


@case
def regions_in_a_graph_are_measured_at_every_replay(cu):
    stream, spin = cu.stream(), cu.spinner()
    for mode in CAPTURE_MODES:
        cu.StreamBeginCapture(stream, mode)
        timer = gputimer.Timer("cuda", stream=stream)
        with timer.region("outer"):
            spin(stream, 100_000)
            with timer.region("inner"):
                spin(stream, 200_000)
        graph = cu.instance(stream)
        for number in range(1, 11):
            with timer.step(number):
                for _ in range(number):
                    cu.GraphLaunch(graph, stream)
        counts = [step["outer"].count for step in timer.finished_steps(wait=True)]
        assert counts == list(range(1, 11))
        report = timer.report()
        assert (report["outer", "inner"].replayed, report.dropped) == (55, 0)
        assert report["outer", "inner"].min_ns == pytest.approx(200_000, abs=20_000)
        assert report["outer"].min_ns == pytest.approx(300_000, abs=30_000)
        assert 0 < timer.info.replay_resolution_ns < 10_000


@case
def a_graph_is_replayed_after_its_timer_and_during_exit(cu):
    stream, spin = cu.stream(), cu.spinner()
    timer = gputimer.Timer("cuda", stream=stream)
    cu.StreamBeginCapture(stream, 0)
    with timer.region("decode"):
        spin(stream, WORK_NS)
    graph = cu.instance(stream)
    cu.GraphLaunch(graph, stream)
    cu.StreamSynchronize(stream)
    timer.close()
    for _ in range(20):
        cu.GraphLaunch(graph, stream)
    assert gputimer.report()["decode"].count == 1


@case
def the_legacy_stream_is_refused_while_a_blocking_one_captures(cu):
    timer, blocking = gputimer.Timer("cuda", stream=0), cu.stream(flags=0)
    cu.StreamBeginCapture(blocking, 0)
    with pytest.raises(gputimer.Error, match="graph"):
        timer.record()
    assert cu.captured_nodes(blocking) == 0


@case
def a_reset_ends_old_timers_and_not_new_ones(cu):
    old = gputimer.Timer("cuda")
    cu.DevicePrimaryCtxReset(0)
    with pytest.raises(gputimer.Error, match="reset"):
        old.record()
    # The inactive context is still current, and the new timer brings it back.
    assert_times_work(cu, gputimer.Timer("cuda"), None)
    for record in (old.record, lambda: on_another_thread(old.record)):
        with pytest.raises(gputimer.Error, match="reset"):
            record()


@case
def a_destroyed_context_is_not_taken_for_its_successor(cu):
    for _ in range(3):
        context = cu.CtxCreate(OUT, 0, 0)
        timer = gputimer.Timer("cuda")
        assert_times_work(cu, timer, None)
        cu.CtxDestroy(context)
        with pytest.raises(gputimer.Error, match="destroyed"):
            timer.record()


@case
def a_fault_says_that_the_device_is_lost(cu):
    stream, fault = cu.stream(), cu.kernel((HERE / "fault.ptx").read_text(), "fault")
    timer = gputimer.Timer("cuda", stream=stream)
    fault(stream, 0)
    with pytest.raises(gputimer.Error, match="device is lost"):
        timer.record().wait()


@case
def a_forked_child_gets_an_error(cu):
    timer = gputimer.Timer("cuda")
    child = os.fork()
    if child == 0:
        try:
            timer.record()
        except gputimer.Error as error:
            os._exit(0 if "forked" in str(error) else 1)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert_times_work(cu, timer, None)


@case
def exit_with_live_handles_and_pending_work(cu):
    timer = gputimer.Timer("cuda")
    cu.spinner()(None, 50 * WORK_NS)
    sys.modules[__name__].left_alive = timer.record()


if __name__ == "__main__":
    CASES[sys.argv[1]](Driver())
