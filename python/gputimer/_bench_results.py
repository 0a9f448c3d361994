"""What a bench and a comparison give. The library words them; they are plain data, and pickle."""

import json
import math
import numbers
import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from gputimer import _core
from gputimer._errors import make_error

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Key = TypeVar("Key", bound=Hashable)
Verdict = Literal["faster", "slower", "same", "undecided", "failed"]
FilePath = str | os.PathLike[str]


class Layout(IntEnum):
    """gpt_bench_layout."""

    TEXT = 0
    COMPARISON = 1
    TABLE = 2
    JSON = 3


def plain(value: object) -> Any:
    """A parameter as it is saved and loaded: a tuple for a list, and text for what JSON lacks."""
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return tuple(map(plain, value)) if isinstance(value, tuple | list) else str(value)


def _native_path(path: FilePath) -> bytes:
    native = os.fsencode(path)
    if b"\0" in native:
        raise ValueError(f"the path {path!r} holds a NUL; remove it")
    return native


class Printable:
    """Prints and exports a list of results."""

    def _results(self) -> Sequence["BenchResult"]:
        raise NotImplementedError

    def _layout(self) -> Layout:
        raise NotImplementedError

    def __repr__(self) -> str:
        return _core.format_bench_results(self._results(), self._layout()).rstrip("\n")

    def to_json(self, path: FilePath | None = None) -> str:
        """JSON for `load` and for Google Benchmark's tools. It is also written to any `path`."""
        if path is not None:
            _core.save_bench_results(self._results(), _native_path(path))
        return _core.format_bench_results(self._results(), Layout.JSON)

    def roofline(
        self,
        path: FilePath | None = None,
        *,
        peak_flops: float | None = None,
        peak_bytes: float | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draws FLOP/s against FLOP per byte under the device's limits, and saves it to any `path`.

        Both peaks are per second. That of the memory is known where NVML is. Needs matplotlib.
        """
        from gputimer._sweep_plot import roofline

        return roofline(self._results(), path, peak_flops, peak_bytes, ax)


@dataclass(frozen=True, repr=False, eq=False)
class BenchResult(Printable):
    """The time of one call, how it was measured, and whether to believe it. Unknowns are NaN."""

    name: str
    ns: float
    """The median."""
    low_ns: float
    """With `high_ns`, a 95% interval on the median."""
    high_ns: float
    host_ns: float
    """What the host takes to make the call."""
    samples_ns: tuple[float, ...]
    """In the order taken, outliers included."""
    flags: tuple[str, ...]
    """Reasons for doubt, such as "drift"; `advice` explains them."""
    bytes_per_second: float
    flops_per_second: float

    verdict: Verdict
    """Against the baseline: the first candidate that was measured, or the winner of `fastest`."""
    ratio: float
    """This time over the baseline's."""
    ratio_low: float
    """With `ratio_high`, a 99% interval on the ratio."""
    ratio_high: float
    tolerance: float
    rank: int
    """0 for the fastest."""
    error: str
    """Why the candidate failed; empty if it did not."""

    backend: str
    device: str
    method: str
    cache: Literal["cold", "warm"]
    gated: bool
    """Whether the stream was held while each sample was queued."""
    batch: int
    """The number of calls in each sample."""
    overhead_ns: float
    """The reading of an empty pair of marks, which was taken off each sample."""
    warmup_samples: int
    invalid_samples: int
    """Left out for reversed or impossible timestamps."""
    parameters: Mapping[str, object] = field(default_factory=dict)
    """Its place in a sweep."""

    measured: bool = True
    """False if the candidate failed, or its work was not seen, so that `ns` means nothing."""
    rivals: int = 0
    """The other candidates of its comparison. With none, the verdict says nothing."""
    mean_ns: float = math.nan
    first_call_ns: float = math.nan
    period: int = 0
    """The calls from one heavy call to the next; 0 if there is no pattern."""

    clock_mhz: float = math.nan
    power_watts: float = math.nan
    energy_joules: float = math.nan
    peak_bytes_per_second: float = math.nan
    throttle: str = ""
    """Why the clock was held down, such as "power cap"."""

    date: str = ""
    host: str = ""
    driver: str = ""
    commit: str = ""
    process: str = ""
    """Equal for the results of one process and, with `serial`, for those of one bench."""
    serial: int = 0

    @staticmethod
    def load(path: FilePath) -> "BenchResult":
        """Reads what `to_json` saved."""
        results = load_results(path)
        if len(results) != 1:
            raise _other_kind(path, f"{len(results)} results")
        return results[0]

    @staticmethod
    def from_fields(native: dict[str, Any]) -> "BenchResult":
        parameters = json.loads(native.pop("_parameters_json") or "{}")
        return BenchResult(**native, parameters={k: plain(v) for k, v in parameters.items()})

    @property
    def _parameters_json(self) -> str:
        parameters = {str(name): plain(value) for name, value in self.parameters.items()}
        return json.dumps(parameters) if parameters else ""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # The pickles of 0.1 lack these. Their other new fields are unknown, as by default.
        samples = self.samples_ns
        vars(self).setdefault("mean_ns", sum(samples) / len(samples) if samples else math.nan)
        vars(self).setdefault("measured", self.verdict != "failed" and "no_work" not in self.flags)

    @property
    def us(self) -> float:
        return self.ns / 1e3

    @property
    def ms(self) -> float:
        return self.ns / 1e6

    @property
    def seconds(self) -> float:
        return self.ns / 1e9

    @property
    def advice(self) -> dict[str, str]:
        """For each flag, what it means and what to do."""
        advice = _core.bench_flag_advice()
        return {flag: advice[flag] for flag in self.flags}

    @property
    def percent_of_peak(self) -> float:
        """Of the memory's bandwidth."""
        return 100 * self.bytes_per_second / (self.peak_bytes_per_second or math.nan)

    def __eq__(self, other: object) -> bool:
        # A result must equal its copy, though NaN does not.
        if not isinstance(other, BenchResult):
            return False
        pairs = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self))
        return all(ours == theirs or (ours != ours and theirs != theirs) for ours, theirs in pairs)

    def _results(self) -> Sequence["BenchResult"]:
        return [self]

    def _layout(self) -> Layout:
        return Layout.TEXT


def load_results(path: FilePath) -> list[BenchResult]:
    return list(map(BenchResult.from_fields, _core.load_bench_results(_native_path(path))))


def _other_kind(path: FilePath, holds: str) -> Exception:
    return make_error("GPT_ERROR_IO", f"{path} holds {holds}; read it with Sweep.load")


class Ranking(Printable, Mapping[Key, BenchResult], Generic[Key]):
    """Each candidate's result, in the order given. It prints as a table."""

    def __init__(self, results: Mapping[Key, BenchResult]) -> None:
        self._by_key = dict(results)

    @staticmethod
    def load(path: FilePath) -> "Ranking[str]":
        """Reads what `to_json` saved. The keys are then the results' names."""
        results = load_results(path)
        if len({(result.process, result.serial) for result in results}) > 1:
            raise _other_kind(path, "several benches")
        return Ranking({result.name: result for result in results})

    @property
    def best(self) -> Key:
        """The key of the fastest candidate. Raises, with the reason, if none can be named."""
        return list(self)[_core.best_bench_result(self._results())]

    def __getitem__(self, key: Key) -> BenchResult:
        return self._by_key[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)

    def _results(self) -> Sequence[BenchResult]:
        return list(self.values())

    def _layout(self) -> Layout:
        return Layout.COMPARISON


# Pickles name the public module, so that they outlast any change to the private ones.
BenchResult.__module__ = Ranking.__module__ = "gputimer"
