"""Cargo and Julia as a new user meets them: from a git URL, in an empty folder, with no library."""

import re
import shutil

import pytest
from helpers import ROOT
from toolchains import assert_times_a_kernel, cargo, julia, on_pocl, run

pytestmark = pytest.mark.slow

# Unoptimized, the library builds in half the time.
NEW_USER = {"GPUTIMER_PREFIX": None, "LD_LIBRARY_PATH": None, "CMAKE_BUILD_TYPE": "None"}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """A repository of the checkout's files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=folder)
    return folder.as_uri()


def copy_example(language, folder):
    shutil.copy(ROOT / "examples/mandelbrot.cl", folder)
    return shutil.copytree(ROOT / "examples" / language, folder / "my application")


def test_a_cargo_git_dependency_builds_the_library(url, tmp_path):
    folder = copy_example("rust", tmp_path)
    (folder / "Cargo.toml").write_text(f"""
        package = {{ name = "application", edition = "2021" }}
        dependencies.gputimer.git = "{url}"
    """)
    user = NEW_USER | on_pocl() | {"CARGO_HOME": tmp_path / "cargo", "CARGO_TARGET_DIR": None}
    error = cargo("build", cwd=folder, check=False, **user | {"GPUTIMER_PREFIX": tmp_path})
    assert f"GPUTIMER_PREFIX is {tmp_path}, which has no lib/libgputimer.so" in error
    assert_times_a_kernel(cargo("run", cwd=folder, **user))
    assert_times_a_kernel(run(folder / "target/debug/application", cwd=tmp_path, **user))


def test_pkg_add_and_the_command_that_its_error_gives(url, tmp_path):
    user = (
        NEW_USER | on_pocl() | {"depot": tmp_path / "depot", "cwd": copy_example("julia", tmp_path)}
    )
    julia("-e", f'using Pkg; Pkg.add(url = "{url}", subdir = "bindings/julia")', **user)
    error = julia("-e", 'using GPUTimer; DeviceTimer("cpu")', check=False, **user)
    julia("-e", re.search(r"was not found; run `(.*?)`", error)[1], **user)
    assert_times_a_kernel(julia("opencl.jl", **user))


def test_julia_builds_sources_that_match_the_package_after_the_branch_moves_on(url, tmp_path):
    origin, user = tmp_path / "origin", {"depot": tmp_path / "depot", "cwd": tmp_path}
    run("git", "clone", url, origin)
    added = run("git", "rev-parse", "HEAD", cwd=origin)
    julia("-e", f'using Pkg; Pkg.add(url = "{origin.as_uri()}", subdir = "bindings/julia")', **user)
    (origin / "bindings/julia/src/declarations.jl").write_text("# A later interface")
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-am", "Later", cwd=origin)
    julia("-e", 'using GPUTimer; GPUTimer.fetch_sources("sources")', **user)
    assert run("git", "rev-parse", "HEAD", cwd=tmp_path / "sources") == added
