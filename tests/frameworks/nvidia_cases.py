"""The real cuda.core and numba-cuda, on the simulated driver."""

import gc

import pytest
from cuda import core
from numba import cuda as numba
from stand_ins import Simulator

import gputimer
from gputimer import Timer

sim = Simulator("cuda")


def address(stream):
    return stream.__cuda_stream__()[1]


def assert_is_timed(stream, timer=None):
    assert sim.time_250_us(timer or Timer(stream), address(stream)) == 250
    assert sim.violations() == 0


def assert_events_are_adopted(stream, record):
    timer = Timer(stream)
    sim.hold(address(stream))
    start = timer.adopt(record(timing=True))
    sim.launch(address(stream), 250_000)
    stop = timer.adopt(record(timing=True))
    sim.release()
    gc.collect()
    assert timer.elapsed_ns(start, stop) == 250_000
    with pytest.raises(gputimer.NoProfilingError):
        timer.adopt(record(timing=False))


def choose(ordinal):
    device = core.Device(ordinal)
    device.set_current()
    return device


def case_cuda_core():
    stream = choose(0).create_stream()
    for each in (stream, core.LEGACY_DEFAULT_STREAM, core.PER_THREAD_DEFAULT_STREAM):
        assert_is_timed(each)
    assert_is_timed(stream, Timer("cuda", stream=stream.handle))
    assert_events_are_adopted(
        stream, lambda timing: stream.record(options=core.EventOptions(timing_enabled=timing))
    )

    early = Timer("cuda")
    far = choose(1).create_stream()
    assert Timer(far).info.device == Timer("cuda").info.device == "cuda:1"
    with pytest.raises(gputimer.DeviceMismatchError, match="default stream"):
        early.record()

    far.close()
    with pytest.raises(RuntimeError):
        Timer(far)


def case_numba():
    stream = numba.stream()
    for each in (stream, numba.default_stream(), numba.per_thread_default_stream()):
        assert_is_timed(each)

    def record(timing):
        event = numba.event(timing=timing)
        event.record(stream)
        return event

    assert_events_are_adopted(stream, record)

    old = Timer(stream)
    numba.close()
    with pytest.raises(gputimer.DeviceError, match="reset"):
        old.record()
    with numba.gpus[1]:
        assert Timer(numba.stream()).info.device == "cuda:1"
