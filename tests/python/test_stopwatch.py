import contextlib
import sys
import time

import pytest

import gputimer


def test_reading_lies_between_the_sleep_and_the_host_bracket(timer):
    before = time.monotonic_ns()
    with timer as entered:
        time.sleep(0.002)
    bracket = time.monotonic_ns() - before
    assert entered is timer
    assert 2_000_000 * 0.999 <= timer.ns <= bracket * 1.001


def test_units_agree(timer):
    timer.start()
    time.sleep(0.001)
    timer.stop()
    ns = timer.ns
    assert isinstance(ns, int)
    assert (timer.us, timer.ms, timer.seconds) == pytest.approx(
        (ns / 1e3, ns / 1e6, ns / 1e9), 1e-3
    )


def test_an_unstarted_stopwatch_is_an_error_and_not_zero(timer):
    with pytest.raises(gputimer.NotRecordedError, match="never started"):
        _ = timer.ns
    with pytest.raises(gputimer.NotRecordedError, match="never started"):
        timer.stop()


def test_a_running_stopwatch_does_not_show_the_previous_interval(timer):
    with timer:
        pass
    with timer, pytest.raises(gputimer.NotRecordedError, match="still running"):
        _ = timer.ms
    assert timer.ns > 0


def test_nesting_is_refused_and_the_outer_interval_survives(timer):
    with timer:
        time.sleep(0.002)
        with pytest.raises(gputimer.InvalidStateError, match="region"), timer:
            pass
    assert timer.ms >= 1.99


def test_an_exception_passes_through_and_stops_the_stopwatch(timer):
    with pytest.raises(KeyError), timer:
        raise KeyError
    assert timer.ns > 0


def test_leaving_the_block_keeps_an_early_stop_and_ends_a_restart(timer):
    with timer:
        timer.stop()
        early_ns = timer.ns
        time.sleep(0.002)
    assert timer.ns == early_ns
    with timer:
        timer.stop()
        timer.start()
        time.sleep(0.002)
    assert timer.ms >= 1.99


def test_exit_stack_can_enter_a_timer(timer):
    with contextlib.ExitStack() as stack:
        assert stack.enter_context(timer) is timer
    assert timer.ns > 0


def test_with_methods_refuse_another_object():
    with pytest.raises(TypeError, match="Timer"):
        gputimer.Timer.__enter__("cpu")
    with pytest.raises(TypeError):
        gputimer.Timer.__enter__()


def test_with_leaks_no_reference(timer):
    before = sys.getrefcount(timer)
    for _ in range(100):
        with timer:
            pass
    assert sys.getrefcount(timer) == before
