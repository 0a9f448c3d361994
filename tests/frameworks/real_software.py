"""Runs tests on the vendors' own software with no GPU, each in a process of its own.

CuPy and Triton get AMD's runtime, on the fake HSA library of tests/real_hip. NVIDIA's packages get
the simulated driver.
"""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest
from helpers import BUILD, ROOT, missing, run_python

DEPS = Path(os.environ.get("GPUTIMER_DEPS_DIR", ROOT / ".deps"))
PACKAGES = DEPS / "frameworks"
ROCM = DEPS / "rocm/lib"
FAKE_HSA = BUILD / "tests/real_hip/libfake_hsa.so"
SCRATCH = BUILD / "tests/frameworks"
MS = 1_000_000


@functools.cache
def _libraries_for_cupy():
    """Its wheel is for ROCm 7, but calls nothing that 6.3 lacks. Empty maths libraries will do."""
    folder = SCRATCH / "libraries"
    folder.mkdir(parents=True, exist_ok=True)
    listing = subprocess.check_output(["readelf", "-d", *PACKAGES.glob("cupy*/**/*.so")], text=True)
    for name in set(re.findall(r"\[(lib(?:amdhip|hip|rccl|roc).*)]", listing)):
        path = folder / name
        path.unlink(missing_ok=True)
        if real := next(ROCM.glob(name.partition(".")[0] + ".so.*"), None):
            path.symlink_to(real)
        else:
            subprocess.run(["cc", "-shared", "-xc", os.devnull, "-o", path], check=True)
    return folder


def _on_real_hip(*libraries):
    """ROCm's libraries are loaded by their own paths, so that they find those beside them."""
    if not (FAKE_HSA.exists() and PACKAGES.exists()):
        missing("the fake HSA library or the frameworks; ./dev test --all brings both")
    paths = [FAKE_HSA, *(ROCM / name for name in ("libstdc++.so.6", *libraries))]
    return {"LD_PRELOAD": " ".join(map(str, paths))}


def for_cupy():
    return _on_real_hip("libamdhip64.so") | {"LD_LIBRARY_PATH": str(_libraries_for_cupy())}


def for_triton():
    """It loads the runtime itself. Preloaded, ROCm's LLVM would take the place of Triton's own."""
    runtime = ROCM / "libamdhip64.so"
    return _on_real_hip() | {"TRITON_HOME": str(SCRATCH), "TRITON_LIBHIP_PATH": str(runtime)}


def for_nvidias_packages():
    if not ((BUILD / "simulators/libcuda.so.1").exists() and PACKAGES.exists()):
        missing("the simulated driver or the frameworks; ./dev test --all brings both")
    return {"LD_LIBRARY_PATH": str(BUILD / "simulators")}


def run(code, environment):
    """Lazy binding spares CuPy the functions that the empty libraries lack."""
    start = f"import os, site, sys; site.addsitedir({str(PACKAGES)!r}); "
    start += f"sys.path.append({str(Path(__file__).parent)!r}); sys.setdlopenflags(os.RTLD_LAZY); "
    return run_python(start + code, **environment)


def cases_in(module, environment):
    """A test of each function in `module` that begins with "case_". It is not imported here."""
    source = Path(__file__).with_name(f"{module}.py").read_text()

    @pytest.mark.slow
    @pytest.mark.parametrize("case", re.findall(r"^def case_(\w+)", source, re.MULTILINE))
    def test(case):
        run(f"import {module}; {module}.case_{case}()", environment())

    return test


def assert_times_work(timer, work):
    """`work(ns)` launches a kernel. Earlier work hides the host's delays, unless it is starved."""
    for lead_ms in (20, 200, 2000):
        work(lead_ms * MS)
        with timer:
            work(2 * MS)
        if abs(timer.ns - 2 * MS) < 10_000:
            return
    raise AssertionError(f"2 ms of work read as {timer.ms} ms")
