"""The real frameworks on a real GPU. ./dev gpu-check runs these."""

import gc
import importlib.util
import os
import runpy

import pytest
from helpers import ROOT, eventually, run_python

import gputimer
from gputimer import Timer

pytestmark = pytest.mark.gpu

# About 5 ms on a GPU at 2 GHz.
CYCLES = 10_000_000


def with_gpu(name):
    framework = pytest.importorskip(name)
    try:
        if framework.cuda.is_available():
            return framework
    except RuntimeError:
        pass
    pytest.skip(f"{name} finds no GPU")


@pytest.fixture(scope="module")
def torch():
    torch = with_gpu("torch")
    torch.cuda._sleep(1)
    return torch


@pytest.fixture(scope="module")
def cupy():
    return with_gpu("cupy")


@pytest.fixture(scope="module")
def cupy_sleep(cupy):
    kernel = cupy.RawKernel(
        """extern "C" __global__ void spin(long long cycles) {
             for (long long start = clock64(); clock64() - start < cycles;) {}
           }""",
        "spin",
    )
    kernel((1,), (1,), (cupy.int64(1),))
    return lambda cycles: kernel((1,), (1,), (cupy.int64(cycles),))


def assert_agrees_with_events(timer, sleep, record_event, elapsed_ms):
    """Behind earlier work, so that the launches' own delays are in neither interval."""

    def attempt():
        sleep(CYCLES)
        with timer:
            start = record_event()
            sleep(CYCLES)
            stop = record_event()
        ours = timer.ms
        theirs = elapsed_ms(start, stop)
        assert ours >= theirs - 0.002
        assert theirs > 1
        return ours <= theirs * 1.01

    assert eventually(attempt, seconds=10)
    adopted = timer.adopt(record_event()), timer.adopt(record_event())
    assert timer.elapsed_ns(*adopted) >= 0


def assert_agrees_with_torch(torch, timer):
    def record_event():
        return torch.cuda.current_stream().record_event(torch.cuda.Event(enable_timing=True))

    assert_agrees_with_events(timer, torch.cuda._sleep, record_event, torch.cuda.Event.elapsed_time)


def test_pytorchs_current_stream_is_followed(torch):
    for target in ("cuda", "cuda:0", torch.device("cuda"), torch.device("cuda", 0)):
        timer = Timer(target)
        assert_agrees_with_torch(torch, timer)
        with torch.cuda.stream(torch.cuda.Stream()):
            assert_agrees_with_torch(torch, timer)


def test_pytorch_streams(torch):
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream(priority=-1)):
        with torch.cuda.stream(stream):
            assert_agrees_with_torch(torch, Timer(stream))


def test_pytorchs_accelerator_stream(torch):
    if not hasattr(torch, "accelerator"):
        pytest.skip("this PyTorch has no torch.accelerator")
    with torch.cuda.stream(torch.cuda.Stream()):
        assert_agrees_with_torch(torch, Timer(torch.accelerator.current_stream()))


def test_a_pytorch_event_without_timing_is_refused(torch):
    timer, event = Timer("cuda"), torch.cuda.Event()
    with pytest.raises(gputimer.NotRecordedError):
        timer.adopt(event)
    event.record()
    with pytest.raises(gputimer.NoProfilingError):
        timer.elapsed_ns(timer.adopt(event), timer.record())


def test_a_pytorch_graph_capture_survives_a_record_and_its_replay_is_timed(torch):
    timer, graph, x = Timer("cuda"), torch.cuda.CUDAGraph(), torch.zeros(1, device="cuda")
    x += 1
    with torch.cuda.graph(graph):
        x += 1
        with pytest.raises(gputimer.CapturingError):
            timer.record()
    with timer:
        graph.replay()
    assert timer.ns > 0
    assert x.item() == 2


def test_under_pytorchs_green_context_an_earlier_timer_refuses_and_a_new_one_works(torch):
    green_contexts = pytest.importorskip("torch.cuda.green_contexts")
    earlier, green = Timer("cuda"), green_contexts.GreenContext.create(num_sms=16, device_id=0)
    green.set_context()
    try:
        with pytest.raises(gputimer.DeviceMismatchError):
            earlier.record()
        assert_agrees_with_torch(torch, Timer("cuda"))
    finally:
        green.pop_context()


def test_a_record_does_not_wait(torch):
    timer = Timer("cuda")

    def attempt():
        torch.cuda._sleep(CYCLES * 10)
        point = timer.record()
        return not point.ready and point.wait()

    assert eventually(attempt, seconds=10)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_gets_an_error(torch):
    timer = Timer(torch.cuda.current_stream())
    child = os.fork()
    if child == 0:
        try:
            timer.record()
        except gputimer.ForkedError:
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_cupy_streams_and_its_current_one(cupy, cupy_sleep):
    cuda, following = cupy.cuda, Timer("cuda")
    for stream in (cuda.Stream.null, cuda.Stream.ptds, cuda.Stream(non_blocking=True)):
        with stream:
            for timer in (following, Timer(stream), Timer(cuda.Device(0))):
                assert_agrees_with_events(timer, cupy_sleep, stream.record, cuda.get_elapsed_time)


def test_a_cupy_stream_outlives_its_last_other_reference(cupy):
    timer = Timer(cupy.cuda.Stream())
    gc.collect()
    assert timer.elapsed_ns(timer.record(), timer.record()) >= 0


def test_different_current_streams_are_an_error(torch, cupy):
    timer = Timer("cuda")
    with (
        torch.cuda.stream(torch.cuda.Stream()),
        cupy.cuda.Stream(),
        pytest.raises(gputimer.Error, match="PyTorch and CuPy"),
    ):
        timer.record()


def assert_is_on(torch, stream, address):
    """PyTorch supplies the work, on the other framework's stream."""
    with torch.cuda.stream(torch.cuda.ExternalStream(address)):
        assert_agrees_with_torch(torch, Timer(stream))


def test_a_cuda_core_stream(torch):
    device = pytest.importorskip("cuda.core").Device(0)
    device.set_current()
    stream = device.create_stream()
    assert_is_on(torch, stream, int(stream.handle))
    # Its events take no timestamps by default.
    with pytest.raises(gputimer.NoProfilingError):
        Timer(stream).adopt(stream.record())


def test_a_numba_stream_and_event(torch):
    cuda = pytest.importorskip("numba.cuda")
    stream, event = cuda.stream(), cuda.event()
    assert_is_on(torch, stream, int(getattr(stream.handle, "value", stream.handle)))
    timer = Timer(stream)
    event.record(stream)
    assert timer.elapsed_ns(timer.adopt(event), timer.record()) >= 0


@pytest.mark.usefixtures("torch")
def test_jax_is_refused_where_pytorch_only_loads_its_data():
    if not importlib.util.find_spec("jax"):
        pytest.skip("JAX is not installed")
    code = """
        import jax, pytest, torch, gputimer
        print(jax.default_backend())
        with pytest.raises(gputimer.UnsupportedError, match="JAX hides its stream"):
            gputimer.Timer("cuda").record()
    """
    finished = run_python(code, check=False, XLA_PYTHON_CLIENT_PREALLOCATE="false")
    if finished.stdout.strip() == "cpu":
        pytest.skip("JAX finds no GPU")
    assert finished.returncode == 0, finished.stderr


@pytest.mark.parametrize(
    ("framework", "name"), [("torch", "pytorch_matmul"), ("cupy", "cupy_steps")]
)
def test_example(framework, name, capsys):
    with_gpu(framework)
    runpy.run_path(str(ROOT / f"examples/python/{name}.py"))
    assert " ms" in capsys.readouterr().out


def test_the_graph_example_measures_every_replay(torch):
    timer = runpy.run_path(str(ROOT / "examples/python/pytorch_graph.py"))["timer"]
    assert timer.report()["decode", "layer"].replayed == 240
