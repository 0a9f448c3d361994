"""Times real work on the best device there is."""

import re

from tools import needs
from tools.build import build
from tools.install import install
from tools.shell import ROOT, StepFailedError, run, say

FOLDER = ROOT / "build" / "demo"
PROGRAMS = FOLDER / "examples" / "c"


def demo() -> None:
    install(needs.COMPILER)
    try:
        install(needs.OPENCL)
    except StepFailedError as failure:
        say(f"Going on without OpenCL ({failure})")
    build(
        FOLDER,
        GPUTIMER_BUILD_C_EXAMPLES="ON",
        GPUTIMER_BUILD_PYTHON="OFF",
        GPUTIMER_BUILD_TESTS="OFF",
        # These two time only work that an application brings.
        GPUTIMER_WITH_SYCL="OFF",
        GPUTIMER_WITH_VULKAN="OFF",
    )

    say("Timing work of known length on the best device (examples/c/best_device.c)")
    report = run(PROGRAMS / "example_c_best_device", quiet=True)
    print(f"\n{report}")
    # On CUDA and HIP that work was a kernel already. On OpenCL it was a buffer fill.
    if re.search(r"^Backend +opencl", report, re.MULTILINE):
        say("Timing a kernel (examples/c/opencl.c)")
        print(f"\n{run(PROGRAMS / 'example_c_opencl', quiet=True)}")
    elif re.search(r"^Backend +cpu", report, re.MULTILINE):
        say("No GPU or OpenCL device is usable, so this is the CPU timer (examples/c/cpu.c)")
        print(f"\n{run(PROGRAMS / 'example_c_cpu', quiet=True)}")
