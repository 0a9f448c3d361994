"""Import, threads, signals, fork and exit."""

import textwrap
import threading

import pytest
from helpers import Gate, run_python

import gputimer

PENDING = """
import os, signal, threading, time
import gputimer, helpers

queue = helpers.profiling_queue(helpers.pocl_context())
timer = gputimer.Timer(queue)
gate = helpers.Gate(queue)
with timer:
    start, stop = timer.record(), timer.record()
"""


def run_with_pending_points(code):
    return run_python(PENDING + textwrap.dedent(code))


def test_import_loads_no_framework_no_driver_and_nothing_slow():
    run_python("""
        import sys
        before = set(sys.modules)
        import gputimer
        assert set(sys.modules) - before == {"gputimer", "gputimer._core", "gputimer._errors"}
        with open("/proc/self/maps") as maps:
            assert "/gputimer/gputimer_" not in maps.read()
    """)


def test_every_public_name_exists_and_is_documented():
    for name in set(gputimer.__all__) - {"__version__"}:
        assert getattr(gputimer, name).__doc__, name
    assert not hasattr(gputimer, "no_such_name")


def test_other_threads_run_during_a_wait(queue):
    timer = gputimer.Timer(queue)
    with Gate(queue) as gate:
        point = timer.record()
        threading.Timer(0.01, gate.open).start()
        assert point.wait(timeout=60)


@pytest.mark.usefixtures("context")
def test_ctrl_c_ends_every_wait_and_loses_nothing():
    run_with_pending_points("""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for wait in (
            stop.wait,
            lambda: timer.elapsed_ns(start, stop),
            lambda: timer.ms,
            lambda: stop.timestamp_ns,
        ):
            try:
                threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)).start()
                wait()
            except KeyboardInterrupt:
                continue
            raise AssertionError(wait)
        gate.open()
        assert timer.ns >= timer.elapsed_ns(start, stop) >= 0
    """)


@pytest.mark.usefixtures("context")
def test_a_finished_program_does_not_fail_at_exit_while_a_daemon_thread_waits():
    finished = run_with_pending_points("""
        import ctypes, sys

        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)

        # pyopencl would wait for the held queue.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(queue))
        sys.slow_exit = SlowExit()
        threading.Thread(target=stop.wait, daemon=True).start()
        time.sleep(0.02)
    """)
    assert finished.stderr == ""


@pytest.mark.usefixtures("context")
def test_a_data_loader_worker_gets_an_error_and_a_working_cpu_timer():
    run_with_pending_points("""
        if os.fork() == 0:
            try:
                timer.record()
            except gputimer.ForkedError:
                timer.close()
                with gputimer.Timer("cpu") as cpu:
                    pass
                os._exit(0 if cpu.ns > 0 else 1)
            os._exit(1)
        assert os.wait()[1] == 0
        gate.open()
        assert stop.wait()
    """)
