"""The options that point a C or C++ build at this package's own copy of the library."""

import argparse
import shlex
from pathlib import Path

from gputimer import _core


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("building C or C++ against this package")
    group.add_argument("--cflags", action="store_true", help="print the compiler's flags")
    group.add_argument("--libs", action="store_true", help="print the linker's flags")
    group.add_argument("--cmakedir", action="store_true", help="print the value for gputimer_DIR")


def lines(given: argparse.Namespace) -> list[str]:
    package = Path(_core.__file__).parent
    library = package / "lib"
    flags = [f"-I{package / 'include'}"] if given.cflags else []
    if given.libs:
        flags += [f"-L{library}", f"-Wl,-rpath,{library}", "-lgputimer"]
    # Quoted only where a path needs it, as pkg-config's output is.
    found = [shlex.join(flags)] if flags else []
    if given.cmakedir:
        found.append(str(library / "cmake" / "gputimer"))
    return found
