"""The `gputimer` command.

Each subcommand is a module here: its docstring is the help, `add_arguments(parser)` declares its
options, and `run(given)` returns the exit code.
"""

import argparse
import sys
from collections.abc import Sequence

import gputimer
from gputimer.cli import check, compare, devices, flags, merge, report

_COMMANDS = {
    "devices": devices,
    "check": check,
    "report": report,
    "merge": merge,
    "compare": compare,
}

# As argparse has it for bad usage. 1 is left for a command's own verdict.
_COULD_NOT_RUN = 2
_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gputimer", description="How long work took on the device."
    )
    parser.add_argument("--version", action="version", version=f"gputimer {gputimer.__version__}")
    flags.add_arguments(parser)
    commands = parser.add_subparsers(dest="command", metavar="command")
    for name, module in _COMMANDS.items():
        module.add_arguments(
            commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    given = parser.parse_args(arguments)
    if lines := flags.lines(given):
        print(*lines, sep="\n")
        return 0
    if given.command is None:
        parser.print_help(sys.stderr)
        return _COULD_NOT_RUN
    try:
        return int(_COMMANDS[given.command].run(given))
    except (gputimer.Error, OSError) as error:
        print(f"gputimer: {error}", file=sys.stderr)
        return _COULD_NOT_RUN
    except KeyboardInterrupt:
        return _INTERRUPTED
