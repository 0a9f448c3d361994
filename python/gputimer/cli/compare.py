"""Say whether a new version of a program is slower than the old, by their benches' results."""

import argparse
import dataclasses
import math
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from gputimer import _core
from gputimer._errors import make_error
from gputimer._progress import progress_bar

if TYPE_CHECKING:
    from gputimer import BenchResult


_SUFFIXES = (".json", ".json.gz")


def fraction(text: str) -> float:
    """From "5%" or "0.05"."""
    value = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    if not 0 <= value < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is out of range; write it as 5% or 0.05")
    return value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="saved results, a folder of them, or a command")
    parser.add_argument("new", metavar="NEW", help="the same for the new version")
    parser.add_argument(
        "--tolerance",
        type=fraction,
        default=math.nan,
        help="the slowdown to accept; 5%%, or 25%% with fewer than five runs a side",
    )


def _is_saved(side: str) -> bool:
    # Unlike Path.exists, this takes a command that is too long to be a file's name.
    if not os.access(side, os.F_OK):
        return side.endswith(_SUFFIXES) and " " not in side
    return side.endswith(_SUFFIXES) or Path(side).is_dir() or not os.access(side, os.X_OK)


def _load(path: str) -> list["BenchResult"]:
    from gputimer._bench_results import load_results

    return load_results(path)


def _words(command: str) -> list[str]:
    try:
        words = [command] if os.access(command, os.X_OK) else shlex.split(command)
    except ValueError as error:
        raise make_error("GPT_ERROR_INVALID_ARGUMENT", f"{command!r}: {error}") from error
    if not words:
        raise make_error("GPT_ERROR_INVALID_ARGUMENT", "a command is empty; pass one, or a file")
    return words


def _run(command: str) -> list["BenchResult"] | None:
    """The results of one fresh process, or None if it failed."""
    with tempfile.TemporaryDirectory(prefix="gputimer-") as folder:
        finished = subprocess.run(
            _words(command),
            env=os.environ | {"GPUTIMER_BENCH_DIR": folder},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
        if finished.returncode == 0:
            found = _load(folder) if any(Path(folder).iterdir()) else []
            # However many processes the command started, it has run once.
            return [dataclasses.replace(result, process=folder) for result in found]
    print(finished.stdout.decode(errors="replace"), end="", file=sys.stderr)
    print(f"gputimer: {command!r} ended with {finished.returncode}", file=sys.stderr)
    return None


def _compare_commands(old: str, new: str, tolerance: float) -> int:
    before: list[BenchResult] = []
    after: list[BenchResult] = []
    pairs, settled = 0, False
    with progress_bar("comparing") as show:
        while not settled:
            show(pairs / (pairs + 5), f"run {pairs + 1}")
            # Each goes first in turn, in case the second finds the device warmer.
            for command, results in [(old, before), (new, after)][:: -1 if pairs % 2 else 1]:
                found = _run(command)
                if found is None:
                    return 1 if results is after else 2
                # A run with no bench brings a verdict no nearer, and its benches count as gone.
                results[:] = results + found if found else []
                if not before:
                    message = (
                        f"{old!r} ran no bench; it needs a gputimer that heeds GPUTIMER_BENCH_DIR"
                    )
                    raise make_error("GPT_ERROR_INVALID_ARGUMENT", message)
            pairs += 1
            passed, settled, table = _core.compare_bench_runs(before, after, tolerance)
    print(table, end="")
    return 0 if passed else 1


def run(given: argparse.Namespace) -> int:
    if not (_is_saved(given.old) or _is_saved(given.new)):
        return _compare_commands(given.old, given.new, given.tolerance)
    passed, _, table = _core.compare_bench_runs(_load(given.old), _load(given.new), given.tolerance)
    print(table, end="")
    return 0 if passed else 1
