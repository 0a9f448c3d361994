"""Turns what a user calls a device, a stream or an event into what the C interface takes."""

import sys
from typing import Any, NamedTuple

from gputimer._errors import make_error
from gputimer._following import FOLLOWED, Follower, torch_device
from gputimer._natives import (
    Native,
    comes_from,
    find_event,
    find_stream,
    jax_error,
    meaning_of_cuda,
)

_GPU_BACKENDS = ("cuda", "hip")
_STREAMS = "a PyTorch, CuPy, Numba or cuda.core stream, or a pyopencl or dpctl queue"


class Target(NamedTuple):
    device: str
    address: int = 0
    owner: object = None
    follower: Follower | None = None


def _device_name(backend: str, ordinal: object) -> str:
    return backend if ordinal is None else f"{backend}:{ordinal}"


def _split(device: str) -> tuple[str, str | None]:
    """The backend and the number, if any. The library judges whether they make sense."""
    word, colon, number = device.partition(":")
    return word.strip().lower(), number.strip() if colon else None


def _describe(thing: object) -> str:
    return f"{type(thing).__module__}.{type(thing).__qualname__}".removeprefix("builtins.")


def _name_of(target: Any) -> str | None:
    if isinstance(target, str):
        # C would stop reading at a NUL, and take "cpu\0cuda" for the CPU.
        return target.replace("\0", "\\0").encode(errors="backslashreplace").decode()
    if isinstance(getattr(target, "type", None), str) and hasattr(target, "index"):
        return _device_name(target.type, target.index)
    if comes_from(target, "cupy") and type(target).__name__ == "Device":
        return _device_name("cuda", target.id)
    return None


def _require_on(native: Native, noun: str, backend: str, number: str | None) -> None:
    if native.backend in (None, backend) and (
        None in (native.ordinal, number) or str(native.ordinal) == number
    ):
        return
    raise make_error(
        "GPT_ERROR_DEVICE_MISMATCH",
        f"the {noun} is on {_device_name(str(native.backend), native.ordinal)}, and the timer on "
        f"{_device_name(backend, number)}; make the timer on the {noun}'s own device",
    )


def _stream(stream: object) -> Native:
    native = find_stream(stream)
    if native is None:
        raise TypeError(f"stream must be an address, {_STREAMS}, not {_describe(stream)}")
    return native


def _following(backend: str, number: str | None) -> Target:
    if "jax" in sys.modules and not any(name in sys.modules for name in FOLLOWED):
        raise jax_error()

    follower = Follower(backend, numbered=number is not None)
    ordinal = torch_device(backend) if number is None else number
    return Target(_device_name(backend, ordinal), follower=follower)


def _named(device: str, stream: object) -> Target:
    backend, number = _split(device)
    native = None if stream is None else _stream(stream)
    if backend == "cuda" and (native is None or native.backend != "cuda"):
        backend = meaning_of_cuda()
    if native is None:
        return _following(backend, number) if backend in _GPU_BACKENDS else Target(device)
    _require_on(native, "stream", backend, number)
    ordinal = native.ordinal if number is None else number
    return Target(_device_name(backend, ordinal), native.address, stream)


def resolve(target: object, stream: object) -> Target:
    """What Timer(target, stream) means."""
    device = _name_of(target)
    if device is not None:
        return _named(device, stream)
    native = find_stream(target)
    if native is None or native.backend is None:
        raise TypeError(
            f'the target must be a name such as "cpu" or "cuda:1", a torch.device, {_STREAMS}, not '
            f'{_describe(target)}; an address goes with its backend: Timer("cuda", stream=address)'
        )
    if stream is not None:
        raise TypeError("the target is a stream already; leave `stream` out")
    return _named(native.backend, target)


def stream_address(stream: object, device: str) -> int:
    """The address of another stream for a timer on `device`."""
    native = _stream(stream)
    _require_on(native, "stream", *_split(device))
    return native.address


def event_address(event: object, backend: str) -> int:
    native = find_event(event)
    if native is None:
        raise TypeError(
            "event must be an address or an event of PyTorch, CuPy, Numba, cuda.core, pyopencl "
            f"or dpctl, not {_describe(event)}"
        )
    _require_on(native, "event", backend, None)
    return native.address
