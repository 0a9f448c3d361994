"""The time of one function, a comparison of several, and the same as an assertion."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from gputimer import _core
from gputimer._bench_options import BY_CANDIDATE, Cache, Options, Work, candidate, native_options
from gputimer._bench_results import BenchResult, Key, Ranking
from gputimer._core import Timer
from gputimer._errors import make_error

if TYPE_CHECKING:
    from typing_extensions import Unpack


def timer_for(target: object) -> Timer:
    return target if isinstance(target, Timer) else Timer(target)


def _for_each(keys: Mapping[Key, object], value: Any, name: str) -> list[Any]:
    if not isinstance(value, Mapping):
        return [value] * len(keys)
    for key in value:
        if key not in keys:
            raise ValueError(f"`{name}` has the key {key!r}, which is no candidate's")
    return [value.get(key) for key in keys]


def measure(
    candidates: Mapping[Key, Work],
    target: object,
    options: Mapping[str, Any],
    name_of: Callable[[Key], str] = str,
) -> Ranking[Key]:
    if not isinstance(candidates, Mapping):
        raise TypeError(
            f"`candidates` is of type {type(candidates).__name__}; pass a dict of functions, such "
            'as {"old": f, "new": g}'
        )
    native = native_options(options)
    columns = (_for_each(candidates, options.get(name), name) for name in BY_CANDIDATE)
    checked = list(map(candidate, map(name_of, candidates), candidates.values(), *columns))
    results = _core.run_bench(timer_for(target), checked, native, options.get("reduce"))
    return Ranking(dict(zip(candidates, map(BenchResult.from_fields, results), strict=True)))


def bench(
    fn: Work,
    target: object,
    cache: Cache | None = None,
    *,
    name: str | None = None,
    **options: Unpack[Options],
) -> BenchResult:
    """The device time of the work that `fn()` queues on `target`: a Timer, or what Timer takes.

    `fn` should not wait for the device. Its exceptions pass through, and leave the stream usable.

    cache: "cold", the default on devices, overwrites the cache before each sample; "warm" does not.
    setup: called, untimed, before each sample. A sample is then one call, unless `batch` is given.
    check: gets what the first call returned, once it has ended. False or AssertionError fails it.
    bytes, flops: what one call moves and computes, for throughput.
    precision: sampling stops when the 95% interval's half-width is this fraction; 0.01.
    samples: take exactly this many instead.
    batch: calls in each sample. By default, short work is repeated if the cache is warm.
    warmup: the least warm-up in seconds; 0.005. It goes on while the time is falling.
    time_limit: seconds after that; 1, or up to 10 for work too slow for an interval by then.
    give_up_ns: stop early if even the best call takes longer than this.
    gate_timeout: seconds that the stream may be held for one sample; 0.2 to 0.5.
    reduce: gives the maximum of a float over all ranks, which then make the same calls.
    """
    if name is None:
        name = getattr(fn, "__name__", type(fn).__name__)
    result = compare({name: fn}, target, cache, **options)[name]
    if result.verdict == "failed":
        raise make_error("GPT_ERROR_WORK_FAILED", f"nothing was measured:\n{result}")
    return result


def compare(
    candidates: Mapping[Key, Work],
    target: object,
    cache: Cache | None = None,
    **options: Unpack[Options],
) -> Ranking[Key]:
    """Samples the candidates in turn, in random order, until each has a verdict against the first.

    tolerance: times that differ by less than this fraction are "same"; 0.01.
    on_error: "record" marks a candidate that raises as "failed", and goes on with the rest.
    give_up_ratio: stop sampling a candidate that is this many times slower than the fastest.
    seed: fixes the random order.
    time_limit: 3 s by default, and 0.1 s more for each candidate after the second.

    The other options are those of `bench`. `setup`, `check`, `bytes` and `flops` may be given by
    candidate. One that fails its check is marked "failed", whatever `on_error` says.
    """
    return measure(candidates, target, {"cache": cache, **options})


def fastest(
    candidates: Mapping[Key, Work],
    target: object,
    cache: Cache | None = None,
    **options: Unpack[Options],
) -> Ranking[Key]:
    """As `compare`, but drops each candidate as soon as it cannot win, so only `best` is certain.

    Ratios and verdicts are against the winner.
    """
    return measure(candidates, target, {"cache": cache, "goal": "fastest", **options})


def _judged(ranking: Ranking[str], *, faster: bool) -> Ranking[str]:
    __tracebackhide__ = True  # pytest then shows the caller's line
    passed, reason = _core.judge_bench(ranking["candidate"], ranking["baseline"], faster)
    if not passed:
        raise AssertionError(f"{reason}\n{ranking}")
    if reason:
        warnings.warn(f"{reason}\n{ranking}", RuntimeWarning, stacklevel=3)
    return ranking


def assert_faster(candidate: Work, baseline: Work, target: object, **options: Any) -> Ranking[str]:
    """Raises AssertionError unless `candidate` is shown to be faster by more than the tolerance.

    The options are those of `compare`.
    """
    __tracebackhide__ = True
    ranking = compare({"baseline": baseline, "candidate": candidate}, target, **options)
    return _judged(ranking, faster=True)


def assert_not_slower(
    candidate: Work, baseline: Work, target: object, **options: Any
) -> Ranking[str]:
    """Raises AssertionError if `candidate` is shown to be slower by more than the tolerance.

    If noise leaves a close call open, it warns and passes. The options are those of `compare`.
    """
    __tracebackhide__ = True
    ranking = compare({"baseline": baseline, "candidate": candidate}, target, **options)
    return _judged(ranking, faster=False)
