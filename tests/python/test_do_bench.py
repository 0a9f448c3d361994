"""do_bench keeps to Triton's signature, units and shapes. tests/gpu has a real autotune."""

import dataclasses
import inspect
import math
import time
import warnings
from functools import partial
from types import SimpleNamespace

import pytest
from helpers import eventually, require, run_python

import gputimer

nap = partial(time.sleep, 0.002)
quickly = partial(gputimer.do_bench, warmup=0, rep=10, target="cpu")


def test_the_signature_is_tritons():
    parameters = inspect.signature(gputimer.do_bench).parameters.values()
    assert [(each.name, each.default) for each in parameters][1:] == [
        ("warmup", 25),
        ("rep", 100),
        ("grad_to_none", None),
        ("quantiles", None),
        ("return_mode", "mean"),
        ("target", None),
    ]


def test_times_are_in_milliseconds_after_the_warm_up():
    began = time.monotonic()
    median = gputimer.do_bench(nap, 50, 10, return_mode="median", target="cpu")
    took_ms = (time.monotonic() - began) * 1e3
    assert 2 <= median <= took_ms
    assert took_ms >= 50


def test_each_summary_has_tritons_shape(monkeypatch):
    samples_ms = [4.0, 1.0, 10.0, 2.0]
    result = SimpleNamespace(samples_ns=[ms * 1e6 for ms in samples_ms], flags=(), measured=True)
    monkeypatch.setattr("gputimer._do_bench.bench", lambda *_, **__: result)
    modes = ("min", "max", "mean", "median", "all")
    assert [quickly(nap, return_mode=mode) for mode in modes] == [1, 10, 4.25, 3, samples_ms]
    assert quickly(nap, quantiles=[0.5]) == 3
    fractions = (0.5, 0.2, 0.8, 0, 1)
    expected = require("numpy").quantile(samples_ms, fractions).tolist()
    found = quickly(nap, quantiles=fractions)
    assert isinstance(found, list)
    assert found == pytest.approx(expected)


def test_gradients_are_cleared_before_every_call():
    tensor = SimpleNamespace(grad=1)

    def backward():
        assert tensor.grad is None
        tensor.grad = 1

    quickly(backward, grad_to_none=iter([tensor]))
    assert tensor.grad == 1


def test_a_number_that_is_not_the_kernels_comes_with_a_warning(queue, spin):
    with pytest.warns(RuntimeWarning) as caught:
        quickly(lambda: spin(queue, ms=0.1).wait(), target=queue)
    assert any("open the gate" in str(each.message) for each in caught)


def test_work_that_was_not_seen_takes_for_ever_so_that_no_tuner_picks_it(queue):
    def attempt():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            found = quickly(lambda: None, target=queue, quantiles=(0.5, 0.2, 0.8))
        return found == [math.inf] * 3 and any("no work" in str(each.message) for each in caught)

    assert eventually(attempt)


def test_a_device_with_no_gate_is_warned_of(monkeypatch):
    result = dataclasses.replace(gputimer.bench(dict, "cpu", samples=1), flags=("ungated",))
    monkeypatch.setattr("gputimer._do_bench.bench", lambda *_, **__: result)
    with pytest.warns(RuntimeWarning, match="launch gaps"):
        quickly(dict)


@pytest.mark.parametrize(
    "options", [{"return_mode": "mode"}, {"quantiles": [50]}, {"rep": -1}, {"warmup": -1}]
)
def test_bad_arguments_are_refused_before_any_work(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        quickly(pytest.fail, **options)


def test_with_no_gpu_it_does_not_guess_the_cpu():
    finished = run_python("import gputimer; gputimer.do_bench(dict)", check=False)
    assert "BackendUnavailableError" in finished.stderr
    assert "target=" in finished.stderr
