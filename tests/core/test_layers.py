"""Each folder of core includes only those that come before it, and the bindings none."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ORDER = [
    *("platform", "base", "format", "io", "backends", "device", "points"),
    *("spans", "report", "trace", "regions", "bench"),
]


def includes_in(folder):
    for file in folder.rglob("*.[ch]pp"):
        for included in re.findall(r'^#include "core/([^"]+)"', file.read_text(), re.MULTILINE):
            yield file, included


def test_core_has_these_folders_and_no_loose_files():
    assert {path.name for path in (ROOT / "core").iterdir()} == {*ORDER, "CMakeLists.txt"}


def test_no_folder_includes_a_later_one():
    for place, name in enumerate(ORDER):
        for file, included in includes_in(ROOT / "core" / name):
            assert included.split("/")[0] in ORDER[: place + 1], (file, included)


def test_the_source_of_spans_knows_no_sink():
    """Only the files that put a timer's parts together, and those for the exit, may name one."""
    assembling = ("timer_regions", "region_registry", "life_cycle")
    for file, included in includes_in(ROOT / "core/regions"):
        assert file.stem in assembling or not included.startswith(("report/", "trace/")), file


def test_the_bindings_see_only_the_c_interface():
    assert list(includes_in(ROOT / "bindings")) == []
