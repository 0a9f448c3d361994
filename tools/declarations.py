"""Writes the raw Rust and Julia declarations from the C headers."""

from collections.abc import Iterator
from pathlib import Path

from tools.headers import Api, Signature, Type, read_api
from tools.shell import ROOT

NOTICE = "Written by `./dev declarations` from the C headers, which describe each name."

# Each C type in Rust and in Julia.
PRIMITIVES = {
    "void": ("c_void", "Cvoid"),
    "char": ("c_char", "Cchar"),
    "double": ("f64", "Float64"),
    "size_t": ("usize", "Csize_t"),
    "int32_t": ("i32", "Int32"),
    "int64_t": ("i64", "Int64"),
    "uint32_t": ("u32", "UInt32"),
    "uint64_t": ("u64", "UInt64"),
}


def _rust_type(kind: Type) -> str:
    text = kind.base if kind.base.startswith("gpt_") else PRIMITIVES[kind.base][0]
    for constant in kind.pointers:
        text = f"*{'const' if constant else 'mut'} {text}"
    return f"[{text}; {kind.length}]" if kind.length else text


def _rust_signature(signature: Signature) -> str:
    parameters = (f"{name}: {_rust_type(kind)}" for name, kind in signature.parameters.items())
    result = "" if signature.result == Type("void") else f" -> {_rust_type(signature.result)}"
    return f"({', '.join(parameters)}){result}"


def _rust(api: Api) -> Iterator[str]:
    yield f"// {NOTICE}\n\nuse core::ffi::{{c_char, c_void}};\n"
    for name, value in api.constants.items():
        yield f"pub const {name}: i32 = {value};"
    yield ""
    for name, kind in api.aliases.items():
        yield f"pub type {name} = {_rust_type(kind)};"
    for name, signature in api.callbacks.items():
        yield f'pub type {name} = Option<unsafe extern "C" fn{_rust_signature(signature)}>;'
    for name, fields in api.structs.items():
        yield f"\n#[repr(C)]\n#[derive(Clone, Copy, Debug)]\npub struct {name} {{"
        yield from (f"    pub {member}: {_rust_type(kind)}," for member, kind in fields.items())
        yield "}"
    yield '\nextern "C" {'
    for name, signature in api.functions.items():
        yield f"    pub fn {name}{_rust_signature(signature)};"
    yield "}"


def _julia_type(kind: Type) -> str:
    text = kind.base if kind.base.startswith("gpt_") else PRIMITIVES[kind.base][1]
    for _ in kind.pointers:
        text = f"Ptr{{{text}}}"
    return f"NTuple{{{kind.length},{text}}}" if kind.length else text


def _julia_parameter(name: str, signature: Signature) -> str:
    kind = signature.parameters[name]
    # Cstring refuses a string with a NUL in it, which C would cut short without a word.
    if kind == Type("char", (True,)) and "length" not in signature.parameters:
        return f"{name}::Cstring"
    return f"{name}::{_julia_type(kind)}"


def _julia(api: Api) -> Iterator[str]:
    yield f"# {NOTICE}\n"
    for name, value in api.constants.items():
        yield f"const {name} = Int32({value})"
    yield ""
    for name, kind in api.aliases.items():
        yield f"const {name} = {_julia_type(kind)}"
    for name in api.callbacks:
        yield f"const {name} = Ptr{{Cvoid}}"
    # Handles come first, as Julia wants a type before the structs that hold it.
    for name, fields in sorted(api.structs.items(), key=lambda item: "id" not in item[1]):
        yield f"\nstruct {name}"
        yield from (f"    {member}::{_julia_type(kind)}" for member, kind in fields.items())
        yield "end"
    yield ""
    for name, signature in api.functions.items():
        parameters = (_julia_parameter(each, signature) for each in signature.parameters)
        yield f"@declare {name}({', '.join(parameters)})::{_julia_type(signature.result)}"


def declarations() -> dict[Path, str]:
    """What each file should hold."""
    api = read_api()
    return {
        ROOT / "bindings/rust/gputimer-sys/src/declarations.rs": "\n".join(_rust(api)) + "\n",
        ROOT / "bindings/julia/src/declarations.jl": "\n".join(_julia(api)) + "\n",
    }


def write_declarations() -> None:
    for path, text in declarations().items():
        path.write_text(text)
