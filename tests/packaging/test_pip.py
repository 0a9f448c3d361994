"""Installs with pip into new environments, and works in empty folders outside the checkout."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, assert_sound_check

pytestmark = pytest.mark.slow

# What would lead a build or a program back to the checkout, or to a CUDA toolkit.
HIDDEN = ("PYTHONPATH", "GPUTIMER_BACKEND_PATH", "CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT")

# The wheel is built as a user's is. The other routes differ only in how pip finds the sources.
QUICK_BUILD = {
    "SKBUILD_CMAKE_BUILD_TYPE": "None",
    "CMAKE_ARGS": " ".join(f"-DGPUTIMER_WITH_{name}=OFF" for name in ("CUDA", "HIP", "VULKAN")),
}

SHARING = """
import ctypes, pathlib, sys

if sys.argv[2] == "python":
    import gputimer
c = ctypes.CDLL(sys.argv[1])
import gputimer

c.make_timer.restype = ctypes.c_uint64
c.time_a_millisecond.restype = ctypes.c_int64
c.time_a_millisecond.argtypes = c.destroy_timer.argtypes = [ctypes.c_uint64]

ours = gputimer.Timer("cpu")
assert c.time_a_millisecond(ours.handle) > 990_000

handle = c.make_timer()
with gputimer.Timer.from_handle(handle) as theirs:
    inner_ns = c.time_a_millisecond(handle)
assert theirs.ns >= inner_ns > 990_000
del theirs
assert c.destroy_timer(handle) == 0

mapped = pathlib.Path("/proc/self/maps").read_text().splitlines()
print(*{line.split(maxsplit=5)[5] for line in mapped if "/libgputimer.so" in line}, sep="\\n")
"""


def run(*command, cwd, check=True, **settings):
    environment = {name: value for name, value in os.environ.items() if name not in HIDDEN}
    finished = subprocess.run(
        command,
        cwd=cwd,
        env=environment | settings,
        capture_output=True,
        text=True,
        timeout=1800,
        check=False,
    )
    assert not check or finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def install(folder, *requirements, cwd=None, **settings):
    """Makes a virtual environment in `folder`, and returns its folder of programs."""
    run(sys.executable, "-m", "venv", "venv", cwd=folder)
    programs = folder / "venv" / "bin"
    run(programs / "pip", "install", *requirements, cwd=cwd or folder, **settings)
    return programs


def assert_times_a_kernel(programs, folder):
    """With no pyopencl at first, and then as the example does."""
    printed = run(programs / "gputimer", "check", "opencl", "--json", cwd=folder, check=False)
    assert_sound_check(json.loads(printed))
    run(programs / "pip", "install", "pyopencl", cwd=folder)
    example = shutil.copy(ROOT / "examples/python/opencl.py", folder)
    assert "the kernel alone" in run(
        programs / "python", example, cwd=folder, PYOPENCL_CTX="portable"
    )


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A repository with the checkout's files as they are now, and nothing that was built."""
    folder = tmp_path_factory.mktemp("sources")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    settings = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for words in (["init"], ["add", "."], ["commit", "-m", "Sources"]):
        run("git", *settings, *words, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    """Built by pip from the sdist, which is also all that `pip install` does with an sdist."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, sources, cwd=folder)
    (sdist,) = folder.glob("*.tar.gz")
    build = str(folder / "build")
    run(sys.executable, "-m", "pip", "wheel", sdist, cwd=folder, SKBUILD_BUILD_DIR=build)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory):
    return install(tmp_path_factory.mktemp("with a space"), wheel)


def test_the_wheel_has_one_library_the_modules_and_the_headers(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = {name.removeprefix("gputimer/") for name in archive.namelist()}
        assert archive.read("gputimer/lib/libgputimer.so") == b"INPUT(libgputimer.so.0)\n"
    libraries = {name for name in names if "libgputimer" in name}
    assert libraries == {"lib/libgputimer.so", "lib/libgputimer.so.0"}
    modules = {f"lib/gputimer/gputimer_{name}.so" for name in ("cuda", "opencl")}
    assert names >= modules | {"include/gputimer.h", "py.typed", "_core.pyi"}


def test_the_cuda_module_is_built_without_a_toolkit(wheel):
    cache = (wheel.parent / "build" / "CMakeCache.txt").read_text().splitlines()
    (line,) = (line for line in cache if line.startswith("GPUTIMER_CUDA_INCLUDE_DIR:"))
    assert "/site-packages/nvidia/" in line


def test_the_wheel_from_the_sdist_times_a_kernel(programs, tmp_path):
    assert_times_a_kernel(programs, tmp_path)


def test_a_git_url_installs(sources, tmp_path):
    assert_times_a_kernel(install(tmp_path, f"git+{sources.as_uri()}", **QUICK_BUILD), tmp_path)


def test_a_checkout_installs(sources, tmp_path):
    assert_times_a_kernel(install(tmp_path, ".", cwd=sources, **QUICK_BUILD), tmp_path)


def test_cmake_finds_the_wheels_copy(programs, tmp_path):
    shutil.copy(ROOT / "examples/c/cpu.c", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(client C)
        find_package(gputimer REQUIRED)
        add_executable(cpu cpu.c)
        target_link_libraries(cpu gputimer::gputimer m)""")
    package = run(programs / "gputimer", "--cmakedir", cwd=tmp_path).strip()
    run("cmake", "-GNinja", "-B", "build", f"-Dgputimer_DIR={package}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build" / "cpu", cwd=tmp_path)


@pytest.mark.parametrize("first", ["c", "python"])
@pytest.mark.parametrize("own_copy", [False, True])
def test_c_and_python_share_one_library_and_their_timers(programs, tmp_path, first, own_copy):
    flags = shlex.split(run(programs / "gputimer", "--cflags", "--libs", cwd=tmp_path))
    if own_copy:
        (original,) = programs.parent.glob("lib/*/site-packages/gputimer/lib/libgputimer.so.0")
        shutil.copy(original, tmp_path)
        flags.insert(0, f"-Wl,-rpath,{tmp_path}")
    source = Path(__file__).with_name("shared_timer.c")
    run("cc", "-std=c99", "-shared", "-fPIC", source, "-o", "client.so", *flags, cwd=tmp_path)

    loaded = run(programs / "python", "-c", SHARING, tmp_path / "client.so", first, cwd=tmp_path)
    (library,) = loaded.splitlines()
    assert (Path(library).parent == tmp_path) == (own_copy and first == "c")
