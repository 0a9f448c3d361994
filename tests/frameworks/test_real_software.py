import json
import os
import subprocess
import sys

from helpers import missing
from real_software import FAKE_HSA, cases_in, for_cupy, for_nvidias_packages, for_triton

test_cupy = cases_in("cupy_cases", for_cupy)
test_triton = cases_in("triton_cases", for_triton)
test_nvidias_packages = cases_in("nvidia_cases", for_nvidias_packages)


def test_the_commands_work_where_hip_and_opencl_cannot_share_a_process():
    """Debian's builds of the two register the same options with one LLVM, which aborts."""
    if not FAKE_HSA.exists():
        missing("the fake HSA library was not built")

    def command(name):
        environment = {**os.environ, "LD_PRELOAD": str(FAKE_HSA)}
        words = [sys.executable, "-m", "gputimer", name, "--json"]
        return json.loads(subprocess.run(words, env=environment, stdout=subprocess.PIPE).stdout)

    available = {entry["backend"] for entry in command("devices") if entry["available"]}
    assert available >= {"hip", "opencl"}
    assert command("check")["device_name"] == "Fake HSA device"
