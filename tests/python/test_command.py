import json
import subprocess
import sys

import pytest
from helpers import POCL, assert_sound_check

import gputimer
from gputimer import _core
from gputimer.cli import _apart, main


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "gputimer", *words],
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


@pytest.fixture(scope="module")
def listed(context):
    return json.loads(command("devices", "--json").stdout)


def test_every_backend_has_a_device_or_a_reason(listed):
    assert listed[0]["device"] == "cpu"
    assert {entry["backend"] for entry in listed} >= {"cuda", "hip", "opencl", "sycl", "vulkan"}
    printed = command("devices").stdout
    for entry in listed:
        assert entry["name" if entry["available"] else "reason"]
        assert entry["name"] in printed
        assert entry["reason"] in printed


def test_check_measures_work_on_pocl(listed):
    device = next(entry["device"] for entry in listed if POCL in entry["runtime"])
    finished = command("check", device, "--json")
    result = json.loads(finished.stdout)
    assert_sound_check(result)
    assert finished.returncode == (0 if result["passed"] else 1)


def test_a_failed_check_says_why_and_exits_with_1(monkeypatch, capsys):
    failed = {"passed": False, "failure": "too short", "true_ns": 5_000_000, "error_ns": -50_000}
    result = _core.check_device("cpu") | failed
    monkeypatch.setattr(_apart, "check", lambda _: result)
    assert main(["check", "cpu"]) == 1
    printed = capsys.readouterr().out
    assert "FAIL: too short" in printed
    assert "-50.00 us (-1.00%)" in printed


def test_a_device_that_cannot_be_checked_is_one_line_and_exits_with_2():
    finished = command("check", "gpu")
    assert (finished.returncode, finished.stdout) == (2, "")
    assert finished.stderr.startswith("gputimer: ")
    assert finished.stderr.count("\n") == 1


@pytest.fixture
def cuda_driver_that(tmp_path, monkeypatch):
    """Puts a libcuda first on the path, which runs some C as it is loaded."""

    def build(code):
        headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "unistd"))
        source = f"{headers}__attribute__((constructor)) void start(void) {{ {code} }}"
        compile_it = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
        subprocess.run(compile_it, input=source, text=True, check=True)
        monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))

    return build


def test_a_driver_that_aborts_hides_no_other(cuda_driver_that):
    cuda_driver_that('fputs("two copies of LLVM\\n", stderr); abort();')
    now = json.loads(command("devices", "--json").stdout)
    cuda = next(entry for entry in now if entry["backend"] == "cuda")
    assert "crashed (Aborted): two copies of LLVM" in cuda["reason"]
    assert any(POCL in entry["runtime"] for entry in now)
    assert json.loads(command("check", "--json").stdout)["backend"] != "cpu"
    finished = command("check", "cuda")
    assert (finished.returncode, "two copies of LLVM" in finished.stderr) == (2, True)


def test_a_driver_that_hangs_is_given_up_on(cuda_driver_that, monkeypatch, capsys):
    cuda_driver_that("for (;;) pause();")
    monkeypatch.setattr(_apart, "PATIENCE_SECONDS", 0.5)
    assert main(["check", "cuda"]) == 2
    assert "no answer in 0.5 s" in capsys.readouterr().err


def test_the_list_can_be_limited_to_some_backends(monkeypatch):
    monkeypatch.setenv("GPUTIMER_LIST_BACKENDS", "hip,opencl")
    entries = json.loads(command("devices", "--json").stdout)
    left_out = {entry["backend"] for entry in entries if "leaves it out" in entry["reason"]}
    assert left_out == {"cuda", "sycl", "vulkan"}


def test_version_and_usage():
    assert command("--version").stdout == f"gputimer {gputimer.__version__}\n"
    bare = command()
    assert (bare.returncode, "devices" in bare.stderr) == (2, True)
