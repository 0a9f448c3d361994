"""What a bench and a comparison give. The library words them; they are plain data, and pickle."""

import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Generic, Literal, TypeVar

from gputimer import _core
from gputimer._errors import make_error

Key = TypeVar("Key", bound=Hashable)
Verdict = Literal["faster", "slower", "same", "undecided", "failed"]
FilePath = str | os.PathLike[str]


class Layout(IntEnum):
    """gpt_bench_layout."""

    TEXT = 0
    COMPARISON = 1
    TABLE = 2
    JSON = 3


class Printable:
    """Prints and exports a list of results."""

    def _results(self) -> Sequence["BenchResult"]:
        raise NotImplementedError

    def _layout(self) -> Layout:
        raise NotImplementedError

    def __repr__(self) -> str:
        return _core.format_bench_results(self._results(), self._layout()).rstrip("\n")

    def to_json(self, path: FilePath | None = None) -> str:
        """JSON that Google Benchmark's tools read. With a `path`, it is also written there."""
        text = _core.format_bench_results(self._results(), Layout.JSON)
        if path is not None:
            Path(path).expanduser().write_text(text, encoding="utf-8")
        return text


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
    """Against the first candidate of a comparison."""
    ratio: float
    """This time over the first candidate's."""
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
    def measured(self) -> bool:
        """False if the candidate failed, or no work was seen, so that `ns` means nothing."""
        return self.verdict != "failed" and "no_work" not in self.flags

    def __eq__(self, other: object) -> bool:
        # A result must equal its copy, though NaN does not.
        return isinstance(other, BenchResult) and all(
            ours == theirs or (ours != ours and theirs != theirs)
            for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )

    def _results(self) -> Sequence["BenchResult"]:
        return [self]

    def _layout(self) -> Layout:
        return Layout.TEXT


def require_measured(result: BenchResult, everything: Printable) -> None:
    if not result.measured:
        raise make_error("GPT_ERROR_WORK_FAILED", f"nothing was measured:\n{everything}")


class Ranking(Printable, Mapping[Key, BenchResult], Generic[Key]):
    """Each candidate's result, in the order given. It prints as a table."""

    def __init__(self, results: Mapping[Key, BenchResult]) -> None:
        self._by_key = dict(results)

    @property
    def best(self) -> Key:
        """The key of the fastest candidate. Raises if none was measured."""
        key = min(self, key=lambda key: self[key].rank)
        require_measured(self[key], self)
        return key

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
