"""Code in the manual runs, or is an excerpt of a file that does, and links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r"^(?:<!-- from (?P<source>\S+) -->\n)?```(?P<language>[\w+]*)\n(?P<code>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)
COMPILED = {"c", "cpp", "c++", "cuda", "rust", "julia"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def bare_lines(code):
    return "\n".join(line.strip() for line in code.splitlines() if line.strip())


def python_program(page):
    blocks = BLOCK.finditer(page.read_text())
    return "\n".join(
        block["code"] for block in blocks if block["language"] == "python" and not block["source"]
    )


@pytest.mark.parametrize("page", list(filter(python_program, PAGES)), ids=lambda page: page.name)
def test_python_blocks_run_in_order(page, tmp_path):
    (tmp_path / "page.py").write_text(python_program(page))
    finished = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert finished.returncode == 0, finished.stderr


@each_page
def test_other_code_is_an_excerpt_of_a_tested_file(page):
    for block in BLOCK.finditer(page.read_text()):
        if block["source"]:
            assert bare_lines(block["code"]) in bare_lines((ROOT / block["source"]).read_text())
        else:
            assert block["language"] not in COMPILED, f"no source is named for:\n{block['code']}"


@each_page
def test_links_lead_to_files_and_headings(page):
    prose = BLOCK.sub("", page.read_text())
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            }
