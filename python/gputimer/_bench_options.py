"""Checks a bench's arguments in Python's terms, and converts them to those of the C interface."""

import inspect
import math
import numbers
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

Work = Callable[[], object]

_CACHE_MODES = {None: 0, "cold": 1, "warm": 2}


class Candidate(NamedTuple):
    name: str
    fn: Work
    setup: Work | None
    bytes: float
    flops: float


def require_callable(value: object, what: str) -> None:
    if not callable(value):
        raise TypeError(
            f"{what} is not callable, but of type {type(value).__name__}; pass a function, such as "
            "lambda: kernel(x), not the result of calling one"
        )
    if inspect.iscoroutinefunction(value) or inspect.isgeneratorfunction(value):
        raise TypeError(f"calling {what} would not run its body; pass a plain function")


def amount(value: Any, name: str, *, zero_allowed: bool = False) -> float:
    """A positive number. None becomes 0, which asks the library for its default."""
    if value is None:
        return 0
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"`{name}` is of type {type(value).__name__}; pass a number")
    number = float(value)
    if not math.isfinite(number) or number < 0 or (number == 0 and not zero_allowed):
        raise ValueError(f"`{name}` is {value}; pass a positive number")
    return number


def _count(value: Any, name: str) -> int:
    amount(value, name)
    if value is not None and not isinstance(value, numbers.Integral):
        raise TypeError(f"`{name}` is {value}; pass a whole number")
    if value is not None and int(value) >= 2**32:
        raise ValueError(f"`{name}` is {value}; pass a far smaller number")
    return int(value or 0)


def _whole_ns(value: Any, name: str, unit_ns: float = 1e9, *, zero_allowed: bool = False) -> int:
    ns = amount(value, name, zero_allowed=zero_allowed) * unit_ns
    return 0 if value is None else max(1, round(min(ns, 2**62)))


def candidate(name: str, fn: Work, setup: Any, bytes: Any, flops: Any) -> Candidate:
    require_callable(fn, f"the candidate {name!r}")
    if setup is not None:
        require_callable(setup, "`setup`")
    amounts = amount(bytes, "bytes", zero_allowed=True), amount(flops, "flops", zero_allowed=True)
    return Candidate(name, fn, setup, *amounts)


def native_options(
    *,
    cache: object,
    samples: object,
    batch: object,
    precision: object,
    warmup: object,
    time_limit: object,
    give_up_ns: object,
    gate_timeout: object,
    reduce: object,
    tolerance: object,
    give_up_ratio: object,
    seed: int | None,
) -> dict[str, float]:
    """The fields of gpt_bench_options."""
    if not (cache is None or isinstance(cache, str)) or cache not in _CACHE_MODES:
        raise ValueError(f'`cache` is {cache!r}; pass "cold" or "warm"')
    if reduce is not None:
        require_callable(reduce, "`reduce`")
    # Zero is a fair tolerance, and a fair seed, but asks the library for its default.
    least_tolerance = 0 if tolerance is None else 1e-12
    return {
        "cache": _CACHE_MODES[cache],
        "samples": _count(samples, "samples"),
        "batch": _count(batch, "batch"),
        "seed": 0 if seed is None else operator.index(seed) % (2**32 - 1) + 1,
        "precision": amount(precision, "precision"),
        "tolerance": amount(tolerance, "tolerance", zero_allowed=True) or least_tolerance,
        "warmup_ns": _whole_ns(warmup, "warmup", zero_allowed=True),
        "time_limit_ns": _whole_ns(time_limit, "time_limit"),
        "give_up_ns": _whole_ns(give_up_ns, "give_up_ns", 1),
        "give_up_ratio": amount(give_up_ratio, "give_up_ratio"),
        "gate_timeout_ns": _whole_ns(gate_timeout, "gate_timeout"),
        "collective": int(reduce is not None),
    }
