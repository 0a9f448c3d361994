"""The CUDA module builds from either set of headers, with no CUDA compiler."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, missing, require

TOOLKIT = Path("/usr/local/cuda")


def build_module(folder, *settings):
    """Returns the folder of the headers that the build chose."""
    settings = (f"-DPython_EXECUTABLE={sys.executable}", "-DGPUTIMER_WERROR=ON", *settings)
    subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-GNinja", *settings], check=True)
    subprocess.run(["cmake", "--build", folder, "--target", "gputimer_cuda"], check=True)
    cache = (folder / "CMakeCache.txt").read_text()
    return Path(cache.split("GPUTIMER_CUDA_INCLUDE_DIR:PATH=")[1].splitlines()[0])


@pytest.mark.slow
def test_with_nvidias_pip_package_when_the_toolkit_is_too_old(tmp_path, monkeypatch):
    old = tmp_path / "cuda-11.8/include"
    old.mkdir(parents=True)
    (old / "cuda.h").write_text("#define CUDA_VERSION 11080\n")
    (old / "cudaTypedefs.h").touch()
    for variable in ("CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME"):
        monkeypatch.setenv(variable, str(old.parent))
    packages = Path(require("nvidia").__path__[0])
    assert build_module(tmp_path / "build").is_relative_to(packages)


@pytest.mark.slow
def test_with_a_toolkit_that_is_named(tmp_path):
    if not TOOLKIT.exists():
        missing("the CUDA Toolkit is not installed")
    assert build_module(tmp_path, f"-DCUDAToolkit_ROOT={TOOLKIT}").samefile(TOOLKIT / "include")
