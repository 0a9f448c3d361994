"""The command line of ./dev."""

import argparse
import sys
from collections.abc import Callable

from tools import needs
from tools.abi import write_abi_baseline
from tools.bench import bench
from tools.build import build
from tools.declarations import write_declarations
from tools.demo import demo
from tools.gpu_check import gpu_check
from tools.install import install
from tools.lint import lint, reformat
from tools.sanitizers import SANITIZERS, test_sanitized
from tools.shell import StepFailedError, package_environment, run
from tools.test import test


def _build() -> None:
    install(needs.TEST)
    build()


def _sanitize(given: argparse.Namespace) -> None:
    install(needs.TEST)
    test_sanitized([given.only] if given.only else [])


def _abi_baseline() -> None:
    install(needs.ALL_TESTS)
    write_abi_baseline()


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev", description="Each command installs what it needs."
    )
    commands = parser.add_subparsers(required=True, metavar="command")

    def add(
        name: str, summary: str, action: Callable[[argparse.Namespace], object]
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(action=action)
        return command

    add("demo", "time real kernels on the best device there is", lambda _: demo())
    add("test", "build and run the tests", lambda given: test(everything=given.all)).add_argument(
        "--all", action="store_true", help="also installs, the ABI, other platforms and sanitizers"
    )
    add("sanitize", "run the C and C++ tests under sanitizers", _sanitize).add_argument(
        "--only", choices=SANITIZERS
    )
    add("abi-baseline", "accept the present ABI as the baseline", lambda _: _abi_baseline())
    add(
        "declarations",
        "write Rust's and Julia's raw declarations from the C headers",
        lambda _: write_declarations(),
    )
    add("build", "build everything in build/dev", lambda _: _build())
    add("format", "format the code in place", lambda _: reformat())
    add("lint", "check format, style and types", lambda given: lint(given.paths)).add_argument(
        "paths", nargs="*", help="give clang-tidy only these"
    )
    add("bench", "measure speed beside peers", lambda given: bench(given.names)).add_argument(
        "names", nargs="*", help="run only benchmarks with one of these in their name"
    )
    add(
        "gpu-check",
        "prove CUDA on a GPU and write a report; installs nothing",
        lambda given: gpu_check(simulate=given.simulate),
    ).add_argument("--simulate", action="store_true", help="rehearse on the simulated driver")
    add(
        "run",
        "run a command with the built package and the tools on its paths",
        lambda given: run(*given.words, env=package_environment()),
    ).add_argument("words", nargs=argparse.REMAINDER)

    given = parser.parse_args()
    try:
        given.action(given)
    except StepFailedError as failure:
        print(f"./dev: {failure}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
