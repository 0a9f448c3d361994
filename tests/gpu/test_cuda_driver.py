"""Runs the cases on a GPU, and on the simulator so that they still work when one is at hand."""

import os
import subprocess
import sys

import pytest
from cuda_cases import CASES
from cuda_driver import HERE
from helpers import BUILD, missing


def run(environment, script, *arguments):
    return subprocess.run(
        [sys.executable, HERE / script, *arguments],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=60,
        check=False,
    )


@pytest.fixture(scope="module")
def simulator():
    if not (BUILD / "simulators/libcuda.so.1").exists():
        missing("the CUDA module was not built")
    return {**os.environ, "LD_LIBRARY_PATH": str(BUILD / "simulators")}


@pytest.fixture(scope="module")
def gpu():
    started = run(os.environ, "cuda_driver.py")
    if started.returncode != 0:
        reason = started.stdout.strip().rpartition("\n")[2]
        pytest.skip(f"there is no NVIDIA GPU ({reason})")
    return os.environ


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("driver", ["simulator", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_behaviour(request, driver, case):
    finished = run(request.getfixturevalue(driver), "cuda_cases.py", case)
    assert finished.returncode == 0, finished.stdout


def test_every_question_is_answered(simulator):
    finished = run(simulator, "questions.py")
    assert finished.returncode == 0, finished.stdout
    assert "stopped" not in finished.stdout
    assert "query, other thread: 900; ending the capture gives 901" in finished.stdout
