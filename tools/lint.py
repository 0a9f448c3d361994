"""Runs the formatters, the linters and the type checker."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import needs
from tools.build import build
from tools.install import install
from tools.shell import BUILD, ROOT, package_environment, run, say

NATIVE_PATTERNS = ("*.c", "*.cpp", "*.cu", "*.h", "*.hip", "*.hpp")


def _files(*patterns: str) -> list[str]:
    listing = run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns, quiet=True
    )
    return [name for name in listing.splitlines() if (ROOT / name).exists()]


def _cargo(*words: str) -> None:
    run("cargo", *words, env=package_environment(RUSTDOCFLAGS="--deny warnings"), quiet=True)


def reformat() -> None:
    install(needs.LINT)
    run("clang-format-14", "-i", *_files(*NATIVE_PATTERNS))
    run("ruff", "check", "--quiet", "--fix-only", ".", "dev")
    run("ruff", "format", "--quiet", ".", "dev")
    _cargo("fmt", "--all")


def lint(only: list[str]) -> None:
    """`only` limits clang-tidy, which is by far the slowest, to those paths."""
    install(needs.LINT)
    say("clang-format, ruff and mypy")
    run("clang-format-14", "--dry-run", "--Werror", *_files(*NATIVE_PATTERNS))
    run("ruff", "format", "--check", ".", "dev")
    run("ruff", "check", ".", "dev")
    run("mypy")
    build()
    say("rustfmt, clippy and rustdoc")
    _cargo("fmt", "--all", "--check")
    _cargo("clippy", "--workspace", "--all-targets", "--", "--deny", "warnings")
    _cargo("doc", "--no-deps")
    say("clang-tidy")
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    compiled = {Path(command["file"]) for command in commands}
    sources = [
        name for name in _files(*only) if name.endswith((".c", ".cpp")) and ROOT / name in compiled
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = [
            pool.submit(run, "clang-tidy-14", "--quiet", "-p", BUILD, name, quiet=True)
            for name in sources
        ]
    for finished in runs:
        finished.result()
