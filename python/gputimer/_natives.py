"""Finds the native handle inside a framework's stream, queue or event, importing no framework."""

import operator
import sys
from typing import Any, NamedTuple

from gputimer._errors import Error, make_error

_ADDRESS_LIMIT = 2 * (sys.maxsize + 1)


class Native(NamedTuple):
    address: int
    backend: str | None = None
    """None where the object does not say, as for a bare address."""
    ordinal: int | None = None


def torch_backend() -> str:
    """ROCm builds of PyTorch call everything "cuda"."""
    version = getattr(sys.modules.get("torch"), "version", None)
    return "hip" if getattr(version, "hip", None) else "cuda"


def cupy_backend() -> str:
    runtime = getattr(getattr(sys.modules.get("cupy"), "cuda", None), "runtime", None)
    return "hip" if getattr(runtime, "is_hip", False) else "cuda"


def meaning_of_cuda() -> str:
    return "hip" if "hip" in (torch_backend(), cupy_backend()) else "cuda"


def jax_error() -> Error:
    return make_error(
        "GPT_ERROR_UNSUPPORTED",
        "JAX hides its stream from Python, so a timer would not see its work; call "
        'block_until_ready() inside a Timer("cpu"), or use the C interface in an FFI handler. '
        'For other work on the default stream, use Timer("cuda", stream=0)',
    )


def comes_from(thing: object, *packages: str) -> bool:
    return any(kind.__module__.partition(".")[0] in packages for kind in type(thing).__mro__)


def _is_a(thing: object, noun: str) -> bool:
    """Buffers and contexts have the same `ptr` as streams do, and would crash the driver."""
    return any(kind.__name__.endswith(noun) for kind in type(thing).__mro__)


def _from_handle(handle: Any) -> int:
    """Numba and cuda.core hold a ctypes pointer, an enum or an object of cuda.bindings."""
    return int(getattr(handle, "value", handle) or 0)


def _bare_address(thing: Any) -> Native | None:
    if _is_a(thing, "c_void_p"):
        return Native(_from_handle(thing))
    # Arrays have __index__ too.
    if isinstance(thing, bool) or hasattr(thing, "__len__") or not hasattr(thing, "__index__"):
        return None
    address = operator.index(thing)
    if not 0 <= address < _ADDRESS_LIMIT:
        raise ValueError(f"{address} is not an address")
    return Native(address)


def _from_protocol(stream: Any) -> Native:
    described = stream.__cuda_stream__
    version, address = described() if callable(described) else described
    if version != 0:
        raise ValueError(f"version {version} of __cuda_stream__ is unknown; update gputimer")
    # The protocol does not name the vendor.
    backend = "cuda" if comes_from(stream, "cuda", "numba") else meaning_of_cuda()
    return Native(int(address), backend)


def _accelerator_stream(stream: Any) -> Any:
    """torch.accelerator's streams have no address until they are seen as torch.cuda's."""
    return sys.modules["torch"].cuda.Stream(
        stream_id=stream.stream_id, device_index=stream.device_index, device_type=stream.device_type
    )


def find_stream(thing: Any) -> Native | None:
    if hasattr(thing, "cuda_stream"):
        return Native(thing.cuda_stream, torch_backend(), thing.device.index)
    if comes_from(thing, "torch") and _is_a(thing, "Stream") and thing.device.type == "cuda":
        return find_stream(_accelerator_stream(thing))
    if _is_a(thing, "Stream") and hasattr(thing, "ptr"):
        # CuPy's default and external streams have -1.
        ordinal = getattr(thing, "device_id", -1)
        return Native(thing.ptr, cupy_backend(), ordinal if ordinal >= 0 else None)
    if hasattr(thing, "__cuda_stream__"):
        return _from_protocol(thing)
    if _is_a(thing, "Stream") and hasattr(thing, "handle"):
        return Native(_from_handle(thing.handle), "cuda")
    if _is_a(thing, "Queue") and hasattr(thing, "int_ptr"):
        return Native(thing.int_ptr, "opencl")
    if _is_a(thing, "Queue") and hasattr(thing, "addressof_ref"):
        return Native(thing.addressof_ref(), "sycl")
    if comes_from(thing, "jax", "jaxlib"):
        raise jax_error()
    return _bare_address(thing)


def find_event(thing: Any) -> Native | None:
    if not _is_a(thing, "Event"):
        return _bare_address(thing)
    if hasattr(thing, "int_ptr"):
        return Native(thing.int_ptr, "opencl")
    if hasattr(thing, "cuda_event"):
        # PyTorch makes the native event at the first record.
        if not thing.cuda_event:
            raise make_error(
                "GPT_ERROR_NOT_RECORDED", "record the PyTorch event before adopting it"
            )
        return Native(thing.cuda_event, torch_backend())
    if hasattr(thing, "ptr"):
        return Native(thing.ptr, cupy_backend())
    if hasattr(thing, "addressof_ref"):
        return Native(thing.addressof_ref(), "sycl")
    if hasattr(thing, "handle"):
        return Native(_from_handle(thing.handle), "cuda")
    return None
