"""Finds the stream that PyTorch or CuPy would launch on right now."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from gputimer._errors import make_error
from gputimer._natives import cupy_backend, jax_error, torch_backend

# 0, 1 and 2 are the null, legacy and per-thread default streams.
_LAST_DEFAULT_STREAM = 2


class _Framework(NamedTuple):
    backend: str
    current_device: Callable[[], int]
    current_stream: Callable[[int], int]


class _OwnedAddress(int):
    """An address that keeps its stream alive. CuPy destroys a stream with its last reference."""

    owner: object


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
    latest = _OwnedAddress()
    latest.owner = None

    def current_stream(ordinal: int) -> int:
        nonlocal latest
        stream, address = get_current_stream(ordinal), latest
        if address.owner is not stream:
            address = _OwnedAddress(stream.ptr)
            address.owner = stream
            latest = address
        return address

    return _Framework(cupy_backend(), cupy.cuda.runtime.getDevice, current_stream)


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
    started = getattr(sys.modules.get("jax._src.xla_bridge"), "_backends", ())
    return "cuda" in started or "rocm" in started


class Follower:
    """The current stream of one device. A framework may be imported after the timer is made."""

    __slots__ = ("_awaited", "_backend", "_frameworks", "_numbered", "_ordinal")

    def __init__(self, backend: str, ordinal: int, *, numbered: bool) -> None:
        self._backend = backend
        self._ordinal = ordinal
        self._numbered = numbered
        self._awaited = FOLLOWED
        self._frameworks: tuple[_Framework, ...] = ()

    def current_stream(self) -> int:
        for name in self._awaited:
            if name in sys.modules:
                self._join(name)
        # JAX programs often import PyTorch, and use it only to load data.
        if not self._frameworks and _jax_has_a_gpu():
            raise jax_error()
        ordinal, chosen = self._ordinal, 0
        for _, current_device, current_stream in self._frameworks:
            if not self._numbered and current_device() != ordinal:
                raise self._device_changed(current_device())
            stream = current_stream(ordinal)
            if chosen <= _LAST_DEFAULT_STREAM:
                chosen = stream if stream > chosen else chosen
            elif stream > _LAST_DEFAULT_STREAM and stream != chosen:
                raise make_error(
                    "GPT_ERROR_INVALID_STATE",
                    "PyTorch and CuPy have different current streams, so it is unclear which to "
                    "time; pass the one you mean, as in Timer(stream)",
                )
        return chosen

    def _join(self, name: str) -> None:
        framework = _connect(name)
        if framework is None:
            return
        if framework.backend == self._backend:
            self._frameworks += (framework,)
        self._awaited = tuple(other for other in self._awaited if other != name)

    def _device_changed(self, current: int) -> Exception:
        return make_error(
            "GPT_ERROR_DEVICE_MISMATCH",
            f"the timer was made when {self._backend}:{self._ordinal} was the current device, and "
            f"would not see work on {self._backend}:{current}, which is current now; make it after "
            f'choosing the device, or give the number, as in Timer("{self._backend}:{current}")',
        )
