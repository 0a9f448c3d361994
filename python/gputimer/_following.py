"""Finds the stream that PyTorch or CuPy would launch on right now."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from gputimer._errors import make_error
from gputimer._natives import cupy_backend, jax_error, torch_backend

_JAX_BRIDGE = "jax._src.xla_bridge"


class _Framework(NamedTuple):
    backend: str
    current_device: Callable[[], int]
    current_stream: Callable[[int], object]
    """Gives an address, or an object that has it as `ptr` and destroys the stream when it goes."""


def _torch(torch: Any) -> _Framework | None:
    # Until then it has no current stream or device, and asking would start it.
    if not torch.cuda.is_initialized():
        return None
    # The public calls take microseconds. These private ones are what torch.compile's code uses.
    private = getattr(torch, "_C", None)
    return _Framework(
        torch_backend(),
        getattr(private, "_cuda_getDevice", None) or torch.cuda.current_device,
        getattr(private, "_cuda_getCurrentRawStream", None)
        or (lambda ordinal: torch.cuda.current_stream(ordinal).cuda_stream),
    )


def _cupy(cupy: Any) -> _Framework:
    def get_by_switching_device(ordinal: int) -> Any:
        with cupy.cuda.Device(ordinal):
            return cupy.cuda.get_current_stream()

    takes_a_device = int(cupy.__version__.partition(".")[0]) >= 13
    get_current_stream = cupy.cuda.get_current_stream if takes_a_device else get_by_switching_device
    return _Framework(cupy_backend(), cupy.cuda.runtime.getDevice, get_current_stream)


_CONNECTORS: dict[str, Callable[[Any], _Framework | None]] = {"torch": _torch, "cupy": _cupy}
FOLLOWED = tuple(_CONNECTORS)


def _connect(name: str) -> _Framework | None:
    try:
        return _CONNECTORS[name](sys.modules.get(name))
    except AttributeError:
        # It is not imported, or another thread is still importing it.
        return None


def torch_device(backend: str) -> int | None:
    """PyTorch may put off telling the driver which device is current, so it is asked itself."""
    torch = _connect("torch")
    return torch.current_device() if torch and torch.backend == backend else None


def _jax_has_a_gpu() -> bool:
    """Importing JAX starts nothing, and other packages do. Its public calls would start it."""
    started = getattr(sys.modules.get(_JAX_BRIDGE), "_backends", ())
    return "cuda" in started or "rocm" in started


class Follower:
    """The slow half of following a current stream. The extension asks the frameworks itself."""

    def __init__(self, backend: str, *, numbered: bool) -> None:
        self.numbered = numbered
        self._backend = backend
        self._connected: dict[str, _Framework] = {}

    def look_around(self) -> tuple[tuple[str, ...], tuple[_Framework, ...]]:
        """The modules whose presence calls for another look, and the frameworks to ask."""
        for name in FOLLOWED:
            if name in sys.modules and name not in self._connected and (found := _connect(name)):
                self._connected[name] = found
        awaited = tuple(name for name in FOLLOWED if name not in self._connected)
        ours = tuple(found for found in self._connected.values() if found.backend == self._backend)
        if ours:
            return awaited, ours
        # JAX programs often import PyTorch, and use it only to load data.
        if _jax_has_a_gpu():
            raise jax_error()
        return (*awaited, _JAX_BRIDGE), ()

    def refuse_device(self, ordinal: int, current: int) -> NoReturn:
        raise make_error(
            "GPT_ERROR_DEVICE_MISMATCH",
            f"the timer was made when {self._backend}:{ordinal} was the current device, and "
            f"would not see work on {self._backend}:{current}, which is current now; make it after "
            f'choosing the device, or give the number, as in Timer("{self._backend}:{current}")',
        )
