"""The Python package beside what its users would write without it."""

import ctypes
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pyopencl as cl
from harness import compare, print_row

import gputimer

CYCLES = 10_000_000


class HandWritten:
    def __enter__(self):
        self.start = time.perf_counter_ns()
        return self

    def __exit__(self, kind, error, traceback):
        self.stop = time.perf_counter_ns()


def stopwatch():
    names = {"timer": gputimer.Timer("cpu"), "hand": HandWritten()}
    compare(
        "Python `with timer:`, CPU",
        "with timer: pass",
        "a hand-written `perf_counter_ns` class",
        "with hand: pass",
        names=names,
        calls=20_000,
        target="<= 0.5",
    )


def opencl_interval():
    platform = next(each for each in cl.get_platforms() if "Portable" in each.name)
    context = cl.Context(platform.get_devices()[:1])
    queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
    names = {"timer": gputimer.Timer(queue), "queue": queue, "marker": cl.enqueue_marker}
    loops = ctypes.CDLL(str(Path(os.environ["GPUTIMER_BUILD_DIR"], "test-modules/libc_loops.so")))
    loops.c_loop.argtypes = (ctypes.c_char_p, ctypes.c_uint64, ctypes.c_int64)
    names["c_loop"] = loops.c_loop
    peer = "pyopencl's marker pair and reads"
    # Most of this one is the wait for PoCL's worker thread, which both sides share.
    compare(
        "Python OpenCL interval, read at once",
        "a = timer.record(); b = timer.record(); timer.elapsed_ns(a, b)",
        peer,
        "a = marker(queue); b = marker(queue); b.wait(); b.profile.end - a.profile.end",
        names=names,
        calls=500,
        target="<= 0.5",
    )
    compare(
        "Python OpenCL, 100 intervals read at once",
        "for _ in range(100): a = timer.record(); b = timer.record(); timer.elapsed_ns(a, b)",
        "from C",
        "c_loop(b'stopwatch', timer.handle, 100)",
        names=names,
        calls=5,
    )
    later = "pairs = [({0}, {0}) for _ in range(100)]\npairs[-1][1].wait()\nfor a, b in pairs: {1}"
    compare(
        "Python OpenCL, 100 intervals read afterwards",
        later.format("timer.record()", "timer.elapsed_ns(a, b)"),
        peer,
        later.format("marker(queue)", "b.profile.end - a.profile.end"),
        names=names,
        calls=5,
        target="<= 0.5",
    )


def import_time():
    code = "import time; t = time.perf_counter(); import gputimer; print(time.perf_counter() - t)"
    runs = [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(11)]
    print_row("`import gputimer`", statistics.median(runs) * 1e3, "the limit", 20, "ms", "<= 1")


def resident_kib():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0])


def memory():
    record = gputimer.Timer("cpu").record
    record()
    before = resident_kib()
    for _ in range(CYCLES):
        record()
    operation = "Python: memory after 10 million points"
    print_row(operation, resident_kib(), "after the first", before, "KiB", "<= 1.01")


stopwatch()
opencl_interval()
import_time()
memory()
