"""Rust's and Julia's raw declarations against the C headers and the C compiler."""

import re

import pytest
from helpers import BUILD, ROOT
from toolchains import JULIA_PACKAGE, cargo, julia, run

from tools.declarations import declarations
from tools.headers import INCLUDE, read_api

API = read_api()


def facts(constant, size, offset):
    """Expressions, in one language, for every constant, struct size and field offset."""
    yield from map(constant.format, API.constants)
    for name, fields in API.structs.items():
        yield size.format(name)
        yield from (offset.format(name, field) for field in fields)


@pytest.fixture(scope="module")
def c_facts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("facts")
    prints = (
        f'printf("%ld\\n", (long){f});' for f in facts("{}", "sizeof({})", "offsetof({}, {})")
    )
    source = f"#include <gputimer.h>\n#include <stdio.h>\nint main(void) {{{''.join(prints)}}}"
    (folder / "facts.c").write_text(source)
    run("cc", "-I", INCLUDE, "facts.c", "-o", "facts", cwd=folder)
    return run(folder / "facts").split()


def test_the_declarations_are_those_of_the_headers():
    for path, text in declarations().items():
        assert path.read_text() == text, "run ./dev declarations"


def test_no_function_or_constant_is_missing():
    exported = run("nm", "--dynamic", "--defined-only", BUILD / "lib/libgputimer.so.0")
    functions = set(re.findall(r" T (gpt_\w+)", exported))
    headers = "".join(path.read_text() for path in INCLUDE.rglob("*.h"))
    constants = set(re.findall(r"\b(GPT_\w+) = -?\d", headers))
    assert "gpt_record" in functions
    for path in declarations():
        assert (functions | constants) - set(re.findall(r"\w+", path.read_text())) == set(), path


def test_the_packages_have_the_version_of_the_headers():
    parts = (API.constants[f"GPT_VERSION_{part}"] for part in ("MAJOR", "MINOR", "PATCH"))
    line = f'\nversion = "{".".join(map(str, parts))}"'
    assert line in (ROOT / "Cargo.toml").read_text()
    assert line in (JULIA_PACKAGE / "Project.toml").read_text()


def test_rust_has_the_layouts_and_constants_of_c(c_facts, tmp_path):
    values = facts("{} as i64", "size_of::<{}>() as i64", "std::mem::offset_of!({}, {}) as i64")
    (tmp_path / "Cargo.toml").write_text(f"""
        package = {{ name = "facts", edition = "2021" }}
        bin = [{{ name = "facts", path = "facts.rs" }}]
        dependencies.gputimer-sys.path = "{ROOT}/bindings/rust/gputimer-sys"
        [workspace]""")
    (tmp_path / "facts.rs").write_text(f"""
        use gputimer_sys::*;
        fn main() {{ for value in [{",".join(values)}] {{ println!("{{value}}"); }} }}""")
    assert cargo("run", cwd=tmp_path).split() == c_facts


def test_julia_has_the_layouts_and_constants_of_c(c_facts):
    values = facts("C.{}", "sizeof(C.{})", "fieldoffset(C.{0}, Base.fieldindex(C.{0}, :{1}))")
    code = f"using GPUTimer: C; foreach(println, Any[{','.join(values)}])"
    assert julia(f"--project={JULIA_PACKAGE}", "-e", code).split() == c_facts
