"""The types of a bench's arguments. The library checks their values, and has the defaults."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypedDict

Work = Callable[[], object]
Check = Callable[[Any], object]
Cache = Literal["cold", "warm"]


class Options(TypedDict, total=False):
    """None is the default everywhere. In a comparison, the first four may be dicts by candidate."""

    setup: Work | Mapping[Any, Work] | None
    check: Check | Mapping[Any, Check] | None
    bytes: float | Mapping[Any, float] | None
    flops: float | Mapping[Any, float] | None
    reduce: Callable[[float], float] | None

    goal: Literal["verdicts", "fastest"] | None
    on_error: Literal["raise", "record"] | None
    precision: float | None
    tolerance: float | None
    samples: int | None
    batch: int | None
    seed: int | None
    warmup: float | None
    time_limit: float | None
    give_up_ns: float | None
    give_up_ratio: float | None
    gate_timeout: float | None


_WORDS = ("cache", "goal", "on_error")


class Candidate(NamedTuple):
    name: str
    fn: Work
    setup: Work | None
    check: Check | None
    bytes: float
    flops: float


BY_CANDIDATE = Candidate._fields[2:]


def require_callable(value: object, what: str) -> None:
    if not callable(value):
        raise TypeError(
            f"{what} is not callable, but of type {type(value).__name__}; pass a function, such as "
            "lambda: kernel(x), not the result of calling one"
        )
    if inspect.iscoroutinefunction(value) or inspect.isgeneratorfunction(value):
        raise TypeError(f"calling {what} would not run its body; pass a plain function")


def number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"`{name}` is of type {type(value).__name__}; pass a number")
    return float(value)


def candidate(name: str, fn: Work, setup: Any, check: Any, bytes: Any, flops: Any) -> Candidate:
    require_callable(fn, f"the candidate {name!r}")
    for value, what in ((setup, "`setup`"), (check, "`check`")):
        if value is not None:
            require_callable(value, what)
    amounts = (
        0 if value is None else number(value, what)
        for value, what in ((bytes, "bytes"), (flops, "flops"))
    )
    return Candidate(name, fn, setup, check, *amounts)


def native_options(given: Mapping[str, Any]) -> dict[str, float | str]:
    """The arguments for gpt_bench_set_number and gpt_bench_set_word."""
    options: dict[str, float | str] = {}
    for name, value in given.items():
        if name != "cache" and name not in Options.__annotations__:
            known = ", ".join(["cache", *Options.__annotations__])
            raise TypeError(f"there is no option {name!r}; the options are {known}")
        if value is None or name in BY_CANDIDATE:
            continue
        if name == "reduce":
            require_callable(value, "`reduce`")
            options["collective"] = 1
        else:
            options[name] = str(value) if name in _WORDS else number(value, name)
    return options
