"""The library lives in other people's processes, so it shows and needs as little as it can."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
RUNTIMES = re.compile(r"ld-linux.*|lib(c|m|dl|pthread|stdc\+\+|gcc_s)\.so.*")


@pytest.fixture(scope="module")
def library():
    return Path(os.environ.get("GPUTIMER_BUILD_DIR", ROOT / "build/dev")) / "lib/libgputimer.so.0"


def symbols(binary, which):
    listing = subprocess.check_output(["nm", "--dynamic", which, binary], text=True)
    return {line.split()[-1] for line in listing.splitlines() if " A " not in line}


def needed(binary):
    listing = subprocess.check_output(["readelf", "--dynamic", binary], text=True)
    return re.findall(r"\(NEEDED\).*\[(.*)\]", listing)


def test_the_exports_are_the_headers_functions_with_versions(library):
    headers = "".join(path.read_text() for path in (ROOT / "capi/include").rglob("*.h"))
    declared = set(re.findall(r"^GPT_API [^(;]*?\b(gpt_\w+)\(", headers, re.MULTILINE))
    exported = symbols(library, "--defined-only")
    assert {name.partition("@@GPUTIMER_")[0] for name in exported} == declared
    assert all("@@GPUTIMER_" in name for name in exported)


def test_the_library_links_only_the_language_runtimes(library):
    assert [name for name in needed(library) if not RUNTIMES.fullmatch(name)] == []


def test_nothing_takes_the_one_subscription_that_a_profiler_needs(library):
    """A runtime is opened by name, so the link table would not show it."""
    for binary in (library, *library.parent.glob("gputimer/gputimer_*.so")):
        assert not re.search(rb"(?i)cupti|roctracer|rocprofiler", binary.read_bytes()), binary


def test_a_module_exports_one_function_and_links_no_runtime_it_could_share(library):
    modules = list(library.parent.glob("gputimer/gputimer_*.so"))
    assert modules
    for module in modules:
        assert symbols(module, "--defined-only") == {"gpt_module"}
        assert all(RUNTIMES.fullmatch(name) or "sycl" in name for name in needed(module)), module
