"""What tests/frameworks cannot have for real: PyTorch, JAX, and older CuPy and Numba."""

import ctypes
import sys
import types

import pytest
from stand_ins import import_cupy, import_torch, simulated

import gputimer
from gputimer import Timer


@simulated("cuda")
def test_a_250_us_kernel_on_the_current_stream_does_not_read_5_us(sim):
    # The timers come first: a framework imported later is followed too.
    timers = [Timer("cuda"), Timer(" CUDA:0 ")]
    torch, cupy = import_torch(sim), import_cupy(sim)
    for timer in [*timers, Timer(torch.device("cuda")), Timer(torch.device("cuda", 0))]:
        side = torch.cuda.Stream()
        with torch.cuda.stream(side):
            assert sim.time_250_us(timer, side.cuda_stream) == 250
        with cupy.cuda.Stream() as other:
            assert sim.time_250_us(timer, other.ptr) == 250
        assert sim.time_250_us(timer, None) == 250


@simulated("cuda")
def test_pytorch_is_followed_without_its_private_calls(sim):
    torch = import_torch(sim, private_calls=False)
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        assert sim.time_250_us(Timer("cuda"), side.cuda_stream) == 250


@simulated("cuda")
def test_cupy_is_followed_on_each_device_before_and_after_version_13(sim):
    for version in ("12.3.0", "13.0.0"):
        cuda = import_cupy(sim, version=version).cuda
        first, numbered = Timer("cuda"), Timer("cuda:0")
        with cuda.Stream() as stream:
            assert sim.time_250_us(first, stream.ptr) == 250
            with cuda.Device(1), cuda.Stream():
                assert sim.time_250_us(numbered, stream.ptr) == 250
                assert cuda.runtime.getDevice() == 1


@simulated("cuda")
def test_a_timer_with_a_stream_stays_on_it(sim):
    torch = import_torch(sim)
    own = torch.cuda.Stream()
    timers = [Timer(own), Timer("cuda", own), Timer("cuda", stream=own.cuda_stream)]
    with torch.cuda.stream(torch.cuda.Stream()):
        assert [sim.time_250_us(timer, own.cuda_stream) for timer in timers] == [250] * 3
        assert sim.time_250_us(Timer("cuda", stream=0), None) == 250


@simulated("cuda")
def test_two_different_current_streams_are_an_error_and_one_shared_is_not(sim):
    torch, cupy = import_torch(sim), import_cupy(sim)
    timer, side = Timer("cuda"), torch.cuda.Stream()
    point = timer.record()
    with torch.cuda.stream(side):
        with cupy.cuda.Stream(), pytest.raises(gputimer.Error, match="PyTorch and CuPy"):
            point.record()
        with pytest.raises(gputimer.NotRecordedError):
            point.wait()
        with cupy.cuda.Stream(side.cuda_stream):
            assert sim.time_250_us(timer, side.cuda_stream) == 250


@simulated("cuda")
def test_a_timer_made_before_set_device_does_not_time_the_idle_gpu(sim):
    torch = import_torch(sim)
    early, numbered = Timer("cuda"), Timer("cuda:0")
    torch.cuda.set_device(1)
    with pytest.raises(gputimer.DeviceMismatchError, match='Timer\\("cuda:1"\\)'):
        early.record()
    assert sim.time_250_us(numbered, None) == 250
    assert Timer("cuda").info.device == "cuda:1"


@simulated("cuda")
def test_the_default_stream_of_the_second_gpu_is_not_taken_for_the_first(sim):
    second_default = import_torch(sim).cuda.current_stream(1)
    assert Timer(second_default).info.device == "cuda:1"
    with pytest.raises(gputimer.DeviceMismatchError, match="cuda:1"):
        Timer("cuda:0").record(second_default)
    with pytest.raises(gputimer.DeviceMismatchError, match="cuda:1"):
        Timer("cuda:0", second_default)


@simulated("hip")
def test_cuda_means_hip_under_pytorchs_rocm_build(sim):
    torch = import_torch(sim)
    side = torch.cuda.Stream()
    for target in ["cuda", "cuda:0", "hip", torch.device("cuda"), side]:
        timer = Timer(target)
        assert timer.info.device == "hip:0"
        with torch.cuda.stream(side):
            assert sim.time_250_us(timer, side.cuda_stream) == 250


@simulated("cuda")
def test_streams_from_before_and_after_the_stream_protocol(sim):
    address = sim.stream_create(1)
    timer = Timer(type("Stream", (), {"handle": ctypes.c_void_p(address)})())
    assert timer.info.device == "cuda:1"
    assert sim.time_250_us(timer, address) == 250
    with pytest.raises(ValueError, match="version 1"):
        Timer(type("Stream", (), {"__cuda_stream__": lambda _: (1, address)})())


@simulated("cuda")
def test_a_pytorch_event_must_be_recorded_and_take_timestamps(sim):
    torch = import_torch(sim)
    stream, event = torch.cuda.Stream(), torch.cuda.Event(enable_timing=True)
    timer = Timer(stream)
    with pytest.raises(gputimer.NotRecordedError):
        timer.adopt(event)
    event.record(stream)
    assert timer.adopt(event).native == event.cuda_event

    untimed = torch.cuda.Event()
    untimed.record(stream)
    with pytest.raises(gputimer.NoProfilingError):
        timer.elapsed_ns(timer.adopt(untimed), timer.record())


@simulated("cuda")
def test_a_record_under_graph_capture_is_refused_and_the_capture_survives(sim):
    torch = import_torch(sim)
    timer, side = Timer("cuda"), torch.cuda.Stream()
    assert sim.time_250_us(timer, None) == 250
    sim.begin_capture(side.cuda_stream, 0)
    sim.launch(side.cuda_stream, 1000)
    with torch.cuda.stream(side), pytest.raises(gputimer.CapturingError):
        timer.start()
    assert sim.end_capture(side.cuda_stream) == 1
    with pytest.raises(gputimer.NotRecordedError):
        _ = timer.ns


@simulated("cuda")
def test_jax_is_refused_where_pytorch_only_loads_its_data(sim):
    torch = import_torch(sim)
    torch.cuda.is_initialized = lambda: False
    sys.modules["jax"] = types.ModuleType("jax")
    bridge = sys.modules["jax._src.xla_bridge"] = types.SimpleNamespace(_backends={"cpu": None})
    timer = Timer("cuda")
    timer.start()
    bridge._backends["cuda"] = None
    with pytest.raises(gputimer.UnsupportedError, match="JAX hides its stream"):
        timer.stop()
    torch.cuda.is_initialized = lambda: True
    assert sim.time_250_us(timer, None) == 250


@simulated("cuda")
def test_jax_is_refused_and_not_timed_on_an_idle_stream(sim):
    sys.modules["jax"] = types.ModuleType("jax")
    for target in ("cuda", type("Device", (), {"__module__": "jaxlib._jax"})()):
        with pytest.raises(gputimer.UnsupportedError, match="JAX hides its stream"):
            Timer(target)
    assert sim.time_250_us(Timer("cuda", stream=0), None) == 250
