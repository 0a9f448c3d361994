"""Turns what a user calls a device, a stream or an event into what the C interface takes."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Target:
    device: str
    address: int = 0
    owner: object = None
    follows: bool = False


def resolve(target: Any, stream: Any) -> Target:
    if isinstance(target, str):
        return Target(target, 0 if stream is None else stream_address(stream, target), stream)
    if hasattr(target, "int_ptr"):
        return Target("opencl", target.int_ptr, target)
    raise TypeError(f"cannot time a {type(target).__name__}")


def stream_address(stream: Any, device: str) -> int:
    return int(getattr(stream, "int_ptr", stream))


def event_address(event: Any, backend: str) -> int:
    return int(getattr(event, "int_ptr", event))
