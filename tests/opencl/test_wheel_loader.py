"""A pyopencl wheel has its own, renamed, ICD loader."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

PROGRAM = """
import ctypes, pathlib, sys
import pyopencl as cl

def loaders():
    words = pathlib.Path("/proc/self/maps").read_text().split()
    return {word for word in words if "/libOpenCL" in word}

profiling = cl.command_queue_properties.PROFILING_ENABLE
queue = cl.CommandQueue(cl.create_some_context(interactive=False), properties=profiling)
before = loaders()
timer = ctypes.c_uint64()
create = ctypes.CDLL(sys.argv[1]).gpt_timer_create
assert create(b"opencl", ctypes.c_void_p(queue.int_ptr), ctypes.byref(timer)) == 0
assert loaders() == before != set(), loaders()
"""


def test_the_module_uses_the_loader_that_pyopencl_brought():
    build = Path(os.environ.get("GPUTIMER_BUILD_DIR", ROOT / "build/dev"))
    subprocess.run(
        [sys.executable, "-c", PROGRAM, build / "lib/libgputimer.so.0"],
        env={**os.environ, "PYOPENCL_CTX": "portable"},
        check=True,
        timeout=120,
    )
