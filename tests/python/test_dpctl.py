"""The real dpctl, on the DPC++ runtime that the module is built against.

Each test has an interpreter of its own, as Intel's runtime needs its own libstdc++ from the start.
"""

import json
import os
import textwrap
from pathlib import Path

import pytest
from helpers import ROOT, missing, run_python

DEPS = Path(os.environ.get("GPUTIMER_DEPS_DIR", ROOT / ".deps"))

PRELUDE = f"""
import sys
sys.path.append({str(DEPS / "dpctl")!r})
import dpctl, dpctl.memory, gputimer, pytest

def copier(queue, size=16 << 20):
    source, target = (dpctl.memory.MemoryUSMDevice(size, queue=queue) for _ in range(2))
    return lambda: queue.memcpy_async(target, source, size)

def own_ns(event):
    event.wait()
    return event.profiling_info_end - event.profiling_info_start
"""


def run_with_dpctl(code):
    if not (DEPS / "dpctl/dpctl").exists() or not (DEPS / "intel/lib").exists():
        missing("dpctl and DPC++ are not in .deps")
    return run_python(
        PRELUDE + textwrap.dedent(code),
        LD_LIBRARY_PATH=str(DEPS / "intel/lib"),
        OCL_ICD_VENDORS=str(DEPS / "intel/etc/OpenCL/vendors"),
        ONEAPI_DEVICE_SELECTOR="opencl:cpu",
    ).stdout


@pytest.mark.parametrize("properties", [["enable_profiling"], ["enable_profiling", "in_order"]])
def test_points_events_regions_and_bench_on_a_dpctl_queue(properties):
    run_with_dpctl(f"""
        queue = dpctl.SyclQueue(property={properties!r})
        copy = copier(queue)
        timer = gputimer.Timer(queue)
        with timer, timer.region("copy"):
            event = copy()
        assert timer.ns >= timer.report()["copy"].total_ns >= own_ns(event) > 0
        assert timer.elapsed_ns(timer.adopt(event, "start"), timer.adopt(event)) == own_ns(event)

        before = gputimer.now_ns()
        point = timer.record()
        point.wait()
        assert point.timestamp_ns + point.timestamp_error_ns >= before
        assert point.timestamp_ns - point.timestamp_error_ns <= gputimer.now_ns()

        result = gputimer.bench(copy, queue, cache="warm", samples=5)
        assert len(result.samples_ns) == 5
        assert max(result.samples_ns) > 10_000
        queue.wait()
    """)


def test_a_dpctl_queue_without_profiling_is_refused_in_its_own_words():
    run_with_dpctl("""
        with pytest.raises(gputimer.Error, match='property="enable_profiling"'):
            gputimer.Timer(dpctl.SyclQueue())
    """)


def test_the_listed_device_is_dpctls_and_can_be_checked():
    printed = run_with_dpctl("""
        import json
        listed = [entry for entry in gputimer.devices() if entry.backend == "sycl"]
        assert [entry.name for entry in listed] == [device.name for device in dpctl.get_devices()]
        print(json.dumps(gputimer._core.check_device(listed[0].device)))
    """)
    result = json.loads(printed)
    assert result["backend"] == "sycl"
    assert result["measured_ns"] >= result["true_ns"] > 0
