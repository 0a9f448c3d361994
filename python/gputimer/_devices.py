"""What devices there are, and how a timer measures its own."""

from dataclasses import dataclass

from gputimer import _core


@dataclass(frozen=True)
class Device:
    """A device, or a backend that has none."""

    backend: str
    device: str
    """The name for Timer, such as "cuda:1". An OpenCL or SYCL timer takes your queue instead."""
    name: str
    """As the vendor gives it; empty for a backend with no device."""
    runtime: str
    is_gpu: bool
    available: bool
    reason: str
    """If it is not available: why, and what to install."""


@dataclass(frozen=True)
class TimerInfo:
    """The device of a timer, and how it is timed."""

    backend: str
    device: str
    device_name: str
    method: str
    """What takes the timestamps."""
    resolution_ns: float
    cache_bytes: int
    """The size of the last-level cache; 0 if unknown."""
    capabilities: frozenset[str]
    """Some of "timestamp", "adopt", "record_on", "submit", "gate" and "flush_cache"."""
    replay_resolution_ns: float = 0.0
    """The step of the clock that times replays; 0 until a region has been captured."""


def devices() -> list[Device]:
    """Every device, the CPU first, and an entry with the reason for each backend that has none.

    This starts every installed driver, and a started driver cannot be used in a forked child.
    """
    return [Device(**entry) for entry in _core.list_devices()]
