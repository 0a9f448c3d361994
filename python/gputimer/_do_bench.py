"""The bench behind the signature of triton.testing.do_bench."""

import math
import statistics
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from gputimer._bench import bench
from gputimer._bench_options import Work, number
from gputimer._errors import make_error

_SUMMARIES: dict[str, Callable[[list[float]], Any]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
    "all": list,
}

# A bare number has no flags, and with these it is not the kernel's time.
_FLAGS_TO_WARN_OF = ("no_work", "unseen_work", "gate_opened", "ungated")


def _pytorch_gpu() -> object:
    # Work on PyTorch's GPU has imported it already.
    torch = sys.modules.get("torch")
    if torch is None or not torch.cuda.is_available():
        raise make_error(
            "GPT_ERROR_NO_DEVICE",
            "do_bench times PyTorch's current GPU, and there is none; import torch on a machine "
            "with a GPU, or name the device or queue with target=",
        )
    return torch.cuda.current_stream()


def _seconds(ms: float, name: str) -> float:
    if not 0 <= number(ms, name) < math.inf:
        raise ValueError(f"`{name}` is {ms}; pass a positive number of milliseconds")
    return ms / 1e3


def _quantile(ordered: Sequence[float], fraction: float) -> float:
    below, between = divmod(fraction * (len(ordered) - 1), 1)
    low, high = ordered[int(below)], ordered[min(int(below) + 1, len(ordered) - 1)]
    return low if low == high else low + (high - low) * between


def do_bench(
    fn: Work,
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Iterable[float] | None = None,
    return_mode: str = "mean",
    *,
    target: object = None,
) -> Any:
    """The time of `fn()` in milliseconds, with a cold cache, in the shapes that Triton gives.

    Pass it as `triton.autotune(do_bench=gputimer.do_bench)`. It warms up for `warmup` ms, and
    samples for at most `rep` ms: less if the median is known to 1% before then. If the work is not
    all on the stream, it warns and gives infinity, as Triton's autotuner does for a failed config.

    grad_to_none: tensors whose `grad` is set to None before each call.
    quantiles: gives a list of these quantiles, or a float for just one.
    return_mode: otherwise, gives the "min", "max", "mean" or "median", or a list of "all".
    target: as for `bench`; PyTorch's current stream by default.
    """
    if return_mode not in _SUMMARIES:
        raise ValueError(f"`return_mode` is {return_mode!r}; pass one of {', '.join(_SUMMARIES)}")
    fractions = None if quantiles is None else [float(fraction) for fraction in quantiles]
    if not all(0 <= fraction <= 1 for fraction in fractions or ()):
        raise ValueError(f"`quantiles` is {fractions}; pass fractions from 0 to 1")
    tensors = [] if grad_to_none is None else list(grad_to_none)

    def clear_gradients() -> None:
        for tensor in tensors:
            tensor.grad = None

    result = bench(
        fn,
        warmup=_seconds(warmup, "warmup"),
        time_limit=_seconds(rep, "rep"),
        setup=clear_gradients if tensors else None,
        target=_pytorch_gpu() if target is None else target,
    )
    for flag in _FLAGS_TO_WARN_OF:
        if flag in result.flags:
            warnings.warn(result.advice[flag], RuntimeWarning, stacklevel=2)

    # A warning shows only once, and a time near zero would win every autotune.
    times_ms = [ns / 1e6 if result.measured else math.inf for ns in result.samples_ns]
    if fractions is None:
        return _SUMMARIES[return_mode](times_ms)
    times_ms.sort()
    values = [_quantile(times_ms, fraction) for fraction in fractions]
    return values[0] if len(values) == 1 else values
