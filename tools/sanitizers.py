"""Runs the C and C++ tests under the sanitizers.

A test that cannot run under one has the CTest label no_asan or no_tsan, or else unsanitized.
"""

from tools.build import build
from tools.shell import ROOT, environment, run

SANITIZERS = {"asan": "address,undefined", "tsan": "thread"}


def test_sanitized(names: list[str]) -> None:
    suppressions = ROOT / "tests/suppressions"
    env = environment(
        LSAN_OPTIONS=f"suppressions={suppressions / 'leaks.txt'}:print_suppressions=0",
        # Mesa's drivers leak as soon as a loader lists them. Vulkan's own tests name theirs.
        OCL_ICD_VENDORS="/etc/OpenCL/vendors/pocl.icd",
        VK_ICD_FILENAMES="/nonexistent",
        UBSAN_OPTIONS="print_stacktrace=1",
        # A forked child of a program with threads starts threads of its own in the fork tests.
        TSAN_OPTIONS=f"suppressions={suppressions / 'races.txt'}:die_after_fork=0",
    )
    for name in names or SANITIZERS:
        folder = ROOT / "build" / name
        flags = f"-O1 -g1 -fsanitize={SANITIZERS[name]} -fno-sanitize-recover=all"
        build(
            folder,
            CMAKE_BUILD_TYPE="Sanitized",
            CMAKE_C_FLAGS=flags,
            CMAKE_CXX_FLAGS=flags,
            GPUTIMER_BUILD_PYTHON="OFF",
            GPUTIMER_WERROR="OFF",
            # Intel's runtime gives reports from inside itself.
            GPUTIMER_WITH_SYCL="OFF",
        )
        run(
            *("ctest", "--test-dir", folder, "--output-on-failure", "--no-tests=error"),
            *("--label-exclude", f"unsanitized|no_{name}"),
            env=env,
        )
