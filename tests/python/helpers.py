"""What the Python tests and benchmarks share. The fixtures in conftest.py are built on it."""

import importlib
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUTIMER_BUILD_DIR", ROOT / "build" / "dev"))
POCL = "Portable Computing Language"


def counts(timer):
    return {"/".join(row.path): row.count for row in timer.report()}


def missing(reason):
    """Skips the test for want of a runtime. In CI, which has them all, that is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"missing in CI: {reason}")
    pytest.skip(reason)


def require(module):
    """Imports a module that the test needs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        missing(f"{module} cannot be imported: {error}")


def run_python(code, *, check=True, timeout=120, **environment):
    """Runs `code` in a new interpreter, which can import this module too."""
    path = os.pathsep.join(
        [*filter(None, [os.environ.get("PYTHONPATH")]), str(Path(__file__).parent)]
    )
    finished = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code)],
        env={**os.environ, "PYTHONPATH": path, **environment},
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert not check or finished.returncode == 0, finished.stdout + finished.stderr
    return finished


def events_of(path, **wanted):
    """The events of a trace that have those members."""
    return [event for event in json.loads(path.read_text()) if wanted.items() <= event.items()]


def eventually(attempt, seconds=60):
    """Whether `attempt()` came true in time: for what load can spoil but cannot fake."""
    deadline = time.monotonic() + seconds
    while not attempt():
        if time.monotonic() > deadline:
            return False
    return True


def assert_sound_check(result):
    """For the output of `gputimer check --json` on OpenCL."""
    assert result["backend"] == "opencl"
    assert result["true_ns"] > 0
    assert result["error_ns"] == result["measured_ns"] - result["true_ns"]
    assert result["error_ns"] >= -result["tolerance_ns"]
    assert result["timestamp_miss_ns"] == 0
    # Only this part of the verdict can depend on what else the machine is doing.
    assert result["passed"] == (result["error_ns"] <= result["tolerance_ns"]), result["failure"]


def pocl_context():
    cl = require("pyopencl")
    for platform in cl.get_platforms():
        if platform.name == POCL:
            return cl.Context(platform.get_devices()[:1])
    missing("PoCL is not installed (Debian: pocl-opencl-icd)")


def profiling_queue(context):
    cl = require("pyopencl")
    return cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)


def event_ns(event):
    """How long a command took by its own OpenCL event."""
    event.wait()
    return event.profile.end - event.profile.start


class Spin:
    """A kernel of adjustable length: `spin(queue, ms=5)` queues it and returns its event."""

    SOURCE = """
        kernel void spin(global uint* out, uint rounds) {
          uint x = rounds;
          for (uint i = 0; i < rounds; ++i) x = (x ^ (x >> 7)) * 2654435761u + i;
          *out = x;
        }"""

    def __init__(self, context):
        cl = require("pyopencl")
        self._kernel = cl.Kernel(cl.Program(context, self.SOURCE).build(), "spin")
        self._kernel.set_scalar_arg_dtypes([None, require("numpy").uint32])
        self._out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 4)
        queue, trial = profiling_queue(context), 200_000
        self.rounds_per_ms = (
            trial * 1e6 / min(event_ns(self.rounds(queue, trial)) for _ in range(9))
        )

    def rounds(self, queue, rounds, wait_for=None):
        return self._kernel(queue, (1,), (1,), self._out, rounds, wait_for=wait_for)

    def __call__(self, queue, ms, wait_for=None):
        return self.rounds(queue, int(ms * self.rounds_per_ms), wait_for)


class Gate:
    """Holds an OpenCL queue until it is opened, so that later work is certain to be pending."""

    def __init__(self, queue):
        self._cl = require("pyopencl")
        self._event = self._cl.UserEvent(queue.context)
        self._cl.enqueue_barrier(queue, wait_for=[self._event])

    def open(self):
        if self._event is not None:
            event, self._event = self._event, None
            event.set_status(self._cl.command_execution_status.COMPLETE)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.open()
