"""Each language's own tests, and its examples. CTest runs the tests of C++."""

import json
import shutil
from pathlib import Path

from helpers import BUILD, missing
from toolchains import JULIA_PACKAGE, assert_times_a_kernel, cargo, julia, on_pocl, run


def run_cpp_example(name, needs, *words):
    program = BUILD / f"examples/cpp/example_cpp_{name}"
    if not program.exists():
        missing(f"{program.name} was not built; it needs {needs}")
    return run(program, *words, **on_pocl())


def test_the_cpp_example():
    assert_times_a_kernel(run_cpp_example("opencl", "ocl-icd-opencl-dev"))


def test_google_benchmark_gets_device_times():
    options = ("--benchmark_min_time=0.02", "--benchmark_format=json")
    output = run_cpp_example("google_benchmark", "libbenchmark-dev", *options)
    results = json.loads(output)["benchmarks"]
    assert [each["name"] for each in results] == [f"mandelbrot/{n}/manual_time" for n in (10, 100)]
    # In nanoseconds. No device draws 65,536 pixels in less.
    assert all(each["real_time"] > 1000 for each in results)


def test_cargo_test():
    packages = ("--package=gputimer", "--package=gputimer-tests")
    cargo("test", "--locked", *packages, GPUTIMER_BACKEND_PATH=BUILD / "test-modules")


def test_the_rust_example():
    assert_times_a_kernel(cargo("run", "--package=gputimer-example", **on_pocl()))


def test_cargo_takes_the_library_that_pkg_config_finds(tmp_path):
    folder = tmp_path / "my prefix/lib"
    shutil.copytree(BUILD / "lib", folder, symlinks=True, ignore=shutil.ignore_patterns("gputimer"))
    (folder / "pkgconfig").mkdir()
    shutil.copy(BUILD / "gputimer.pc", folder / "pkgconfig")
    output = cargo(
        *("check", "--locked", "--package=gputimer-sys", "--message-format=json"),
        GPUTIMER_PREFIX=None,
        PKG_CONFIG_PATH=folder / "pkgconfig",
        CARGO_TARGET_DIR=tmp_path / "target",
        # Stops a build from source at once.
        CXX="false",
    )
    built = [json.loads(line) for line in output.splitlines() if "linked_paths" in line]
    assert Path(built[0]["linked_paths"][0].removeprefix("native=")).samefile(folder)


def test_cargo_builds_no_library_for_the_wrong_machine(tmp_path):
    error = cargo(
        *("check", "--locked", "--package=gputimer-sys", "--target=riscv64gc-unknown-linux-gnu"),
        check=False,
        GPUTIMER_PREFIX=None,
        CARGO_TARGET_DIR=tmp_path,
        CXX="false",
    )
    assert "build libgputimer for riscv64gc-unknown-linux-gnu" in error


def test_pkg_test():
    julia("--threads=2", f"--project={JULIA_PACKAGE}", "-e", "using Pkg; Pkg.test()")


def test_the_julia_example():
    output = julia(f"--project={JULIA_PACKAGE}", "examples/julia/opencl.jl", **on_pocl())
    assert_times_a_kernel(output)
