"""Configures and builds the project with CMake."""

import os
import shutil
from pathlib import Path

from tools.shell import BUILD, DEPS, PYTHON, ROOT, run, say


def configure(folder: Path = BUILD, **settings: str | Path) -> None:
    """Configures a development build. `settings` are CMake variables, and override the defaults."""
    defaults: dict[str, str | Path] = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "GPUTIMER_BUILD_TESTS": "ON",
        "GPUTIMER_BUILD_PYTHON": "ON",
        "Catch2_ROOT": DEPS / "catch2",
        "Python_EXECUTABLE": PYTHON,
    }
    if os.environ.get("CI"):
        defaults["GPUTIMER_WERROR"] = "ON"
    if (DEPS / "intel").exists():
        defaults["GPUTIMER_SYCL_ROOT"] = DEPS / "intel"
    if (DEPS / "rocm").exists():
        defaults["GPUTIMER_ROCM_ROOT"] = DEPS / "rocm"
    if shutil.which("ccache"):
        defaults["CMAKE_CXX_COMPILER_LAUNCHER"] = "ccache"
    definitions = [f"-D{name}={value}" for name, value in (defaults | settings).items()]
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        folder,
        "-GNinja",
        "--no-warn-unused-cli",
        *definitions,
        quiet=True,
    )


def build(folder: Path = BUILD, **settings: str | Path) -> None:
    say(f"Building in {folder.relative_to(ROOT)}")
    configure(folder, **settings)
    run("cmake", "--build", folder, quiet=True)
