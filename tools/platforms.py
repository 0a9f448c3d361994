"""Cross-builds for other platforms, and runs the portable tests under their emulators."""

import subprocess

from tools.build import build
from tools.shell import DEPS, ROOT, environment, run


def test_other_platforms() -> None:
    wine = environment(WINEPREFIX=str(DEPS.resolve() / "wine"), WINEDEBUG="-all")
    try:
        for toolchain in sorted((ROOT / "cmake/toolchains").glob("*.cmake")):
            folder = ROOT / "build" / toolchain.stem
            build(
                folder,
                CMAKE_TOOLCHAIN_FILE=toolchain,
                GPUTIMER_BUILD_PYTHON="OFF",
                GPUTIMER_WITH_SYCL="OFF",
            )
            run("ctest", "--test-dir", folder, "--output-on-failure", "--no-tests=error", env=wine)
    finally:
        subprocess.run(["wineserver", "--kill"], env=wine, check=False)
