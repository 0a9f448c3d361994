"""Compares the library's binary interface with the committed baseline."""

from pathlib import Path

from tools.build import build
from tools.shell import ROOT, run, say

BASELINE = ROOT / "capi/baseline.abi"
FOLDER = ROOT / "build/abi"


def _describe(into: Path) -> None:
    no_modules = {
        f"GPUTIMER_WITH_{path.name.upper()}": "OFF" for path in (ROOT / "core/backends").iterdir()
    }
    build(
        FOLDER,
        CMAKE_BUILD_TYPE="Debug",
        GPUTIMER_BUILD_TESTS="OFF",
        GPUTIMER_BUILD_PYTHON="OFF",
        **no_modules,
    )
    run(
        *(
            "abidw",
            "--exported-interfaces-only",
            "--drop-undefined-syms",
            "--type-id-style",
            "hash",
        ),
        *(
            "--no-corpus-path",
            "--no-comp-dir-path",
            "--no-show-locs",
            "--short-locs",
            "--no-elf-needed",
        ),
        *("--no-architecture", "--out-file", into, FOLDER / "lib/libgputimer.so.0"),
    )


def check_abi() -> None:
    """Additions pass. Any other change, even a struct that grows, needs a new baseline."""
    current = FOLDER / "current.abi"
    _describe(current)
    say("Comparing the ABI with capi/baseline.abi")
    run("abidiff", "--no-added-syms", BASELINE, current)


def write_abi_baseline() -> None:
    _describe(BASELINE)
