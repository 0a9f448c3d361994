"""Triton's real compiler, launcher and autotuner, on AMD's real runtime."""

import ctypes
import functools
import os

import pytest
import triton
import triton.language as tl
from real_software import MS
from triton.backends.amd import driver

import gputimer


class Driver(driver.HIPDriver):
    """Triton's own asks PyTorch for the device and the stream."""

    def __init__(self, stream):
        self.utils, self.launcher_cls = driver.HIPUtils(), driver.HIPLauncher
        self.get_current_device = lambda: 0
        self.get_current_stream = lambda _: stream


@triton.jit(do_not_specialize=["ns"])
def busy_for(ns: tl.int64, block: tl.constexpr):
    pass


def case_the_autotuner_finds_the_fastest_through_do_bench():
    stream = ctypes.c_void_p()
    assert ctypes.CDLL(os.environ["TRITON_LIBHIP_PATH"]).hipStreamCreate(ctypes.byref(stream)) == 0
    triton.runtime.driver.set_active(Driver(stream.value))
    configs = [triton.Config({"ns": ms * MS, "block": 32 << ms}) for ms in (3, 1, 2)]
    do_bench = functools.partial(gputimer.do_bench, target=gputimer.Timer("hip", stream=stream))
    tuned = triton.autotune(configs, key=[], do_bench=do_bench)(busy_for)
    tuned[(1,)]()
    assert tuned.best_config.kwargs["ns"] == MS
    for config, (median_ms, _, _) in tuned.configs_timings.items():
        assert median_ms * MS == pytest.approx(config.kwargs["ns"], rel=0.01)
