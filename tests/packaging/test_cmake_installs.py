"""Each way to get the C library, from an empty folder, ending in a real OpenCL measurement."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "examples/c/opencl.c"
USER_ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("GPUTIMER_", "LD_LIBRARY_PATH"))
}


def run(*command, **env):
    finished = subprocess.run(
        command, env=USER_ENVIRONMENT | env, capture_output=True, text=True, check=False
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def assert_times_a_kernel(program, **env):
    row = re.search(r"1024 x 1024 +([\d.]+) ms +([\d.]+) ms", run(program, **env))
    between_points, own_event = map(float, row.groups())
    assert between_points >= own_event > 0


def build_application(folder, finds_gputimer, *settings):
    shutil.copy(PROGRAM, folder)
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(application C)
        {finds_gputimer}
        find_package(OpenCL REQUIRED)
        add_executable(application {PROGRAM.name})
        target_link_libraries(application gputimer::gputimer OpenCL::OpenCL)
    """)
    run("cmake", "-S", folder, "-B", folder / "build", "-GNinja", *settings)
    run("cmake", "--build", folder / "build")
    return folder / "build/application"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """A plain build, installed and then moved, with the build folder gone."""
    work = tmp_path_factory.mktemp("install")
    run("cmake", "-S", ROOT, "-B", work / "build", "-GNinja", "-DCMAKE_INSTALL_LIBDIR=lib")
    run("cmake", "--build", work / "build")
    run("cmake", "--install", work / "build", "--prefix", work / "first")
    shutil.rmtree(work / "build")
    return (work / "first").rename(work / "moved here")


def test_find_package(prefix, tmp_path):
    finds = "find_package(gputimer 0.1 REQUIRED)"
    assert_times_a_kernel(build_application(tmp_path, finds, f"-DCMAKE_PREFIX_PATH={prefix}"))


def test_pkg_config_with_a_plain_c99_compiler(prefix, tmp_path):
    flags = run(
        "pkg-config",
        "--cflags",
        "--libs",
        "gputimer",
        PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"),
    )
    program = tmp_path / "application"
    run(
        "cc",
        "-std=c99",
        "-pedantic-errors",
        PROGRAM,
        *shlex.split(flags),
        "-lOpenCL",
        "-o",
        program,
    )
    assert_times_a_kernel(program, LD_LIBRARY_PATH=str(prefix / "lib"))


def test_fetch_content(tmp_path):
    finds = f"""
        include(FetchContent)
        FetchContent_Declare(gputimer SOURCE_DIR "{ROOT}")
        FetchContent_MakeAvailable(gputimer)
    """
    assert_times_a_kernel(build_application(tmp_path, finds))


def test_a_backend_without_headers_is_left_out_and_named(tmp_path):
    nowhere = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY"]
    summary = run("cmake", "-S", ROOT, "-B", tmp_path, "-GNinja", *nowhere)
    assert "cpu: built in" in summary
    assert re.search(r"opencl: left out \(no CL/cl.h; .* ocl-icd-opencl-dev\)", summary)
