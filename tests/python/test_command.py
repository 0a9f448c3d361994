import json
import subprocess
import sys

import pytest
from helpers import POCL, assert_sound_check

import gputimer
from gputimer import _core
from gputimer.cli import main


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
    monkeypatch.setattr(_core, "check_device", lambda _: result)
    assert main(["check"]) == 1
    printed = capsys.readouterr().out
    assert "FAIL: too short" in printed
    assert "-50.00 us (-1.00%)" in printed


def test_a_device_that_cannot_be_checked_is_one_line_and_exits_with_2():
    finished = command("check", "gpu")
    assert (finished.returncode, finished.stdout) == (2, "")
    assert finished.stderr.startswith("gputimer: ")
    assert finished.stderr.count("\n") == 1


def test_version_and_usage():
    assert command("--version").stdout == f"gputimer {gputimer.__version__}\n"
    bare = command()
    assert (bare.returncode, "devices" in bare.stderr) == (2, True)
