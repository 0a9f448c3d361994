"""Where things are, and how commands are run."""

import os
import shlex
import subprocess
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DEPS = ROOT / ".deps"
VENV = DEPS / "venv"
PYTHON = VENV / "bin" / "python"
BUILD = ROOT / "build" / "dev"


class StepFailedError(Exception):
    """A step failed, and has said why."""


def environment(**extra: str) -> dict[str, str]:
    """The environment of every step. Caches stay inside the checkout."""
    return {
        **os.environ,
        "PATH": f"{VENV / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "XDG_CACHE_HOME": str(DEPS / "cache"),
        "CCACHE_BASEDIR": str(ROOT),
        "GPUTIMER_BUILD_DIR": str(BUILD),
        "GPUTIMER_DEPS_DIR": str(DEPS),
        **extra,
    }


def package_environment(**extra: str) -> dict[str, str]:
    """The same, with Python, Rust and Julia set to use the development build."""
    return environment(
        PYTHONPATH=str(BUILD / "python"),
        GPUTIMER_PREFIX=str(BUILD),
        CARGO_HOME=str(DEPS / "cache" / "cargo"),
        CARGO_TARGET_DIR=str(BUILD.parent / "cargo"),
        # The empty entry stands for Julia's own depots, where its standard library is compiled.
        JULIA_DEPOT_PATH=f"{BUILD.parent / 'julia'}{os.pathsep}",
        **extra,
    )


def say(text: str) -> None:
    print(f"== {text}", flush=True)


def run(
    *command: str | Path,
    env: Mapping[str, str] | None = None,
    cwd: Path = ROOT,
    quiet: bool = False,
) -> str:
    """Runs a command. A quiet one shows its output only if it fails, and otherwise returns it."""
    words = [str(word) for word in command]
    try:
        finished = subprocess.run(
            words,
            cwd=cwd,
            env=env or environment(),
            stdout=subprocess.PIPE if quiet else None,
            stderr=subprocess.STDOUT if quiet else None,
            text=True,
            errors="replace",
            check=False,
        )
    except FileNotFoundError:
        raise StepFailedError(f"{words[0]} is not installed") from None
    if finished.returncode != 0:
        print(finished.stdout or "", end="")
        raise StepFailedError(f"exit code {finished.returncode} from: {shlex.join(words)[:300]}")
    return finished.stdout or ""
