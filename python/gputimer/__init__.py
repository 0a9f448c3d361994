"""How long work took on the device: CUDA, HIP, OpenCL, SYCL or the CPU.

    timer = gputimer.Timer("cuda")
    with timer:
        launch()
    print(timer.ms)

Importing this package starts no driver and imports no framework.
"""

import os

from gputimer._core import Point, Region, Timer, __version__, flush, now_ns, report, set_rank
from gputimer._errors import (
    BackendUnavailableError,
    CapturingError,
    DeviceError,
    DeviceMismatchError,
    Error,
    FileError,
    ForkedError,
    InvalidArgumentError,
    InvalidStateError,
    LimitError,
    NoProfilingError,
    NotRecordedError,
    UnreliableDeviceError,
    UnsupportedError,
)

if os.environ.get("GPUTIMER_TRACE") or os.environ.get("GPUTIMER_REPORT"):
    from gputimer._workers import flush_when_workers_end

    flush_when_workers_end()

# Importing typing for this would take longer than the rest of the package.
TYPE_CHECKING = False

# Everything else is imported on first use: list a name here, in _LAZY and in __all__.
if TYPE_CHECKING:
    from gputimer._bench import assert_faster, assert_not_slower, bench, compare, fastest
    from gputimer._bench_results import BenchResult, Ranking
    from gputimer._devices import Device, TimerInfo, devices
    from gputimer._do_bench import do_bench
    from gputimer._reports import Report, Row, merge
    from gputimer._sweep import Sweep, sweep
    from gputimer._traces import Alignment, merge_traces, sync_trace, trace

_LAZY = {
    "assert_faster": "_bench",
    "assert_not_slower": "_bench",
    "bench": "_bench",
    "compare": "_bench",
    "fastest": "_bench",
    "BenchResult": "_bench_results",
    "Ranking": "_bench_results",
    "do_bench": "_do_bench",
    "Sweep": "_sweep",
    "sweep": "_sweep",
    "Device": "_devices",
    "TimerInfo": "_devices",
    "devices": "_devices",
    "Report": "_reports",
    "Row": "_reports",
    "merge": "_reports",
    "Alignment": "_traces",
    "merge_traces": "_traces",
    "sync_trace": "_traces",
    "trace": "_traces",
}

__all__ = [
    "Alignment",
    "BackendUnavailableError",
    "BenchResult",
    "CapturingError",
    "Device",
    "DeviceError",
    "DeviceMismatchError",
    "Error",
    "FileError",
    "ForkedError",
    "InvalidArgumentError",
    "InvalidStateError",
    "LimitError",
    "NoProfilingError",
    "NotRecordedError",
    "Point",
    "Ranking",
    "Region",
    "Report",
    "Row",
    "Sweep",
    "Timer",
    "TimerInfo",
    "UnreliableDeviceError",
    "UnsupportedError",
    "__version__",
    "assert_faster",
    "assert_not_slower",
    "bench",
    "compare",
    "devices",
    "do_bench",
    "fastest",
    "flush",
    "merge",
    "merge_traces",
    "now_ns",
    "report",
    "set_rank",
    "sweep",
    "sync_trace",
    "trace",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'gputimer' has no attribute {name!r}")
        from importlib import import_module

        value = globals()[name] = getattr(import_module(f"gputimer.{_LAZY[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
