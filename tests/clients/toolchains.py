"""Runs cargo and Julia for the tests of the clients."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from helpers import BUILD, ROOT, missing

JULIA_PACKAGE = ROOT / "bindings/julia"
POCL = Path("/etc/OpenCL/vendors/pocl.icd")


def run(*command, cwd=ROOT, check=True, **settings):
    """A setting of None takes that variable out of the environment."""
    given = os.environ | {"GPUTIMER_BUILD_DIR": BUILD, "GPUTIMER_PREFIX": BUILD} | settings
    finished = subprocess.run(
        command,
        cwd=cwd,
        env={name: value for name, value in given.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=1800,
        check=False,
    )
    assert (finished.returncode == 0) == check, finished.stdout + finished.stderr
    return finished.stdout if check else finished.stderr


def cargo(*words, **settings):
    if not shutil.which("cargo"):
        missing("cargo is not installed")
    return run("cargo", *words, **settings)


def julia(*words, depot=BUILD.parent / "julia", **settings):
    program = Path(os.environ.get("GPUTIMER_DEPS_DIR", ROOT / ".deps")) / "julia/bin/julia"
    if not program.exists():
        missing("Julia is not in .deps/julia; ./dev test installs it")
    # Pkg downloads the General registry into a depot that has none.
    registry = depot / "registries/Empty/Registry.toml"
    registry.parent.mkdir(parents=True, exist_ok=True)
    registry.write_text('name = "Empty"\nuuid = "5b0c7f62-41d3-4e0a-9a55-2c8e6d1f37b4"\n[packages]')
    offline = {"JULIA_DEPOT_PATH": f"{depot}:", "JULIA_PKG_OFFLINE": "true", "JULIA_PKG_SERVER": ""}
    return run(program, "--startup-file=no", *words, **offline, **settings)


def on_pocl():
    if not POCL.exists():
        missing("PoCL is not installed (Debian: pocl-opencl-icd)")
    return {"OCL_ICD_VENDORS": POCL}


def assert_times_a_kernel(output):
    """Checks what each language's OpenCL example prints."""
    times = re.search(r"between points: (\d+) ns\nown event: (\d+) ns", output)
    assert int(times[1]) >= int(times[2]) > 0
    assert re.search(r"^frame +5 .*\n  preview +5 .*\n  detail +5 ", output, re.MULTILINE)
    assert re.search(r"\d+ samples on .*opencl", output)
    assert re.search(r"^detail .* baseline", output, re.MULTILINE)
