"""Stand-ins for PyTorch and CuPy on a simulated driver, with the real ones' attribute names.

A simulator would answer for a real driver for the rest of the process, so each test that uses
one runs in a process of its own: see `simulated`.
"""

import contextlib
import ctypes
import functools
import inspect
import sys
import types
from pathlib import Path

from helpers import BUILD, missing, run_python

_LIBRARIES = {"cuda": "libcuda.so.1", "hip": "libamdhip64.so.6"}
_POINTER, _INT64 = ctypes.c_void_p, ctypes.c_int64


class Simulator:
    """See tests/simulators/gpusim.h."""

    def __init__(self, backend):
        self.backend = backend
        library = ctypes.CDLL(str(BUILD / "simulators" / _LIBRARIES[backend]))
        for name, result, arguments in [
            ("stream_create", _POINTER, [ctypes.c_int]),
            ("stream_destroy", None, [_POINTER]),
            ("event_create", _POINTER, [_POINTER, ctypes.c_int]),
            ("event_record", None, [_POINTER, _POINTER]),
            ("event_destroy", None, [_POINTER]),
            ("launch", None, [_POINTER, _INT64]),
            ("hold", None, [_POINTER]),
            ("release", None, []),
            ("begin_capture", None, [_POINTER, ctypes.c_int]),
            ("end_capture", ctypes.c_int, [_POINTER]),
            ("captured_graph", _POINTER, [_POINTER]),
            ("launch_graph", None, [_POINTER, _POINTER]),
            ("set_clock_step_ns", None, [_INT64]),
            ("synchronize_blocking_driver", None, [_POINTER]),
            ("primary_context", _POINTER, [ctypes.c_int]),
            ("set_current", None, [_POINTER]),
            ("violations", _INT64, []),
        ]:
            function = getattr(library, f"gpusim_{name}")
            function.restype, function.argtypes = result, arguments
            setattr(self, name, function)

    def time_250_us(self, timer, stream):
        """What `timer` reads, in whole microseconds, around a 250 us kernel on `stream`."""
        self.hold(stream)
        with timer:
            self.launch(stream, 250_000)
        self.release()
        return round(timer.us)


def simulated(backend):
    """Runs the test in a new process. It takes the Simulator, and no fixture."""

    def decorate(test):
        @functools.wraps(test)
        def in_new_process():
            if not (BUILD / "simulators" / _LIBRARIES[backend]).exists():
                missing(f"the {backend} simulator was not built, for want of the vendor's headers")
            file = Path(inspect.getfile(test))
            module = file.stem
            run_python(f"""
                import sys
                sys.path.append({str(file.parent)!r})
                import stand_ins, {module}
                simulator = stand_ins.Simulator({backend!r})
                {module}.{test.__name__}.__wrapped__(simulator)
                assert simulator.violations() == 0
            """)

        in_new_process.__signature__ = inspect.Signature()
        return in_new_process

    return decorate


def import_torch(sim, *, private_calls=True):
    state = types.SimpleNamespace(device=0, streams={})

    def device(kind, index=None):
        return types.SimpleNamespace(type=kind, index=index)

    class Stream:
        def __init__(self, index=0, address=None):
            self.device = device("cuda", index)
            self.cuda_stream = sim.stream_create(index) if address is None else address

        def __cuda_stream__(self):
            return 0, self.cuda_stream

    class Event:
        def __init__(self, enable_timing=False):
            self.cuda_event, self._timing = 0, enable_timing

        def record(self, stream):
            self.cuda_event = sim.event_create(stream.cuda_stream, self._timing)
            sim.event_record(self.cuda_event, stream.cuda_stream)

    @contextlib.contextmanager
    def stream(chosen):
        state.streams[chosen.device.index] = chosen.cuda_stream
        yield
        state.streams.clear()

    torch = sys.modules["torch"] = types.ModuleType("torch")
    torch.device = device
    torch.version = types.SimpleNamespace(hip="7.0" if sim.backend == "hip" else None)
    torch.cuda = types.SimpleNamespace(
        Event=Event,
        Stream=Stream,
        current_device=lambda: state.device,
        current_stream=lambda index: Stream(index, state.streams.get(index, 0)),
        is_initialized=lambda: True,
        set_device=lambda index: setattr(state, "device", index),
        stream=stream,
    )
    if private_calls:
        torch._C = types.SimpleNamespace(
            _cuda_getCurrentRawStream=lambda index: state.streams.get(index, 0),
            _cuda_getDevice=lambda: state.device,
        )
    return torch


def import_cupy(sim, *, version="13.0.0"):
    devices = [0]

    class Device:
        def __init__(self, device):
            self.id = device

        def __enter__(self):
            devices.append(self.id)

        def __exit__(self, *error):
            devices.pop()

    class Stream:
        def __init__(self, ptr=None):
            self._owns = ptr is None
            self.device_id = devices[-1] if self._owns else -1
            self.ptr = sim.stream_create(self.device_id) if self._owns else ptr

        def __del__(self):
            if self._owns:
                sim.stream_destroy(self.ptr)

        def __enter__(self):
            current[devices[-1]].append(self)
            return self

        def __exit__(self, *error):
            current[devices[-1]].pop()

    def stream_of(device_id=-1):
        return current[devices[-1] if device_id < 0 else device_id][-1]

    def stream_of_current_device():
        return stream_of()

    current = [[Stream(0)], [Stream(0)]]
    cupy = sys.modules["cupy"] = types.ModuleType("cupy")
    cupy.__version__ = version
    cupy.cuda = types.SimpleNamespace(
        Device=Device,
        Stream=Stream,
        get_current_stream=stream_of_current_device if version.startswith("12.") else stream_of,
        runtime=types.SimpleNamespace(getDevice=lambda: devices[-1], is_hip=sim.backend == "hip"),
    )
    return cupy
