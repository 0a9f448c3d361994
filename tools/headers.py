"""Reads the declarations of the C headers, which keep to a small, regular part of C."""

import re
from dataclasses import dataclass, field

from tools.shell import ROOT

INCLUDE = ROOT / "capi" / "include"


@dataclass(frozen=True)
class Type:
    base: str
    # One entry for each `*`, innermost first: whether what it points to is const.
    pointers: tuple[bool, ...] = ()
    length: int | None = None


@dataclass(frozen=True)
class Signature:
    parameters: dict[str, Type]
    result: Type


@dataclass
class Api:
    constants: dict[str, int] = field(default_factory=dict)
    aliases: dict[str, Type] = field(default_factory=dict)
    callbacks: dict[str, Signature] = field(default_factory=dict)
    structs: dict[str, dict[str, Type]] = field(default_factory=dict)
    functions: dict[str, Signature] = field(default_factory=dict)


def _type(text: str, length: int | None = None) -> Type:
    levels = text.split("*")
    (base,) = levels[0].replace("const", "").split()
    return Type(base, tuple("const" in level for level in levels[:-1]), length)


def _named(text: str, separator: str, constants: dict[str, int]) -> dict[str, Type]:
    """Fields or parameters, by name."""
    named = {}
    for part in text.split(separator):
        if part.strip() in ("", "void"):
            continue
        match = re.fullmatch(r"(.*[ *])(\w+)(?:\[(\w+)\])?", part.strip())
        if not match:
            raise ValueError(f"cannot read the declaration {part!r}")
        kind, name, length = match.groups()
        named[name] = _type(kind, (constants.get(length) or int(length)) if length else None)
    return named


def read_api() -> Api:
    api = Api()
    text = "".join(path.read_text() for path in sorted(INCLUDE.rglob("*.h")))
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    for name, value in re.findall(r"^#define (GPT_\w+) (\d+)$", text, re.MULTILINE):
        api.constants[name] = int(value)
    text = " ".join(re.sub(r"^#.*", "", text, flags=re.MULTILINE).split())

    for body in re.findall(r"enum \{(.*?)\}", text):
        for entry in body.split(","):
            name, value = entry.split("=")
            api.constants[name.strip()] = int(value, 0)
    for kind, name in re.findall(r"typedef (\w+) (\w+);", text):
        api.aliases[name] = _type(kind)
    for result, name, parameters in re.findall(r"typedef (\w+) \(\*(\w+)\)\((.*?)\);", text):
        api.callbacks[name] = Signature(_named(parameters, ",", api.constants), _type(result))
    for body, name in re.findall(r"typedef struct \{(.*?)\} (\w+);", text):
        api.structs[name] = _named(body, ";", api.constants)
    for result, name, parameters in re.findall(r"GPT_API ([^(]*?)(\w+)\((.*?)\);", text):
        api.functions[name] = Signature(_named(parameters, ",", api.constants), _type(result))
    return api
