"""The bench beside Triton's do_bench on a real GPU. The profiler's kernel time is the truth."""

import statistics
import sys
import time

from harness import print_row

import gputimer

try:
    import torch
    from triton.testing import do_bench
except ImportError as error:
    print(f"The comparison with Triton is skipped: {error}")
    sys.exit()

TRIALS = 3


def workloads():
    """Single kernels of about 2 us to 10 ms. do_bench flushes the cache; these hardly notice."""
    for cycles in (2_000, 20_000, 200_000, 2_000_000, 16_000_000):
        yield f"a spin of {cycles} cycles", lambda cycles=cycles: torch.cuda._sleep(cycles)
    for n in (1024, 4096):
        a = torch.rand(n, n, device="cuda")
        out = torch.empty_like(a)
        yield f"a matrix product of size {n}", lambda a=a, out=out: torch.mm(a, a, out=out)


def cached_workloads():
    """Single kernels whose data fits in the cache, so that a cold call is the slower."""
    cache_bytes = gputimer.Timer("cuda").info.cache_bytes
    for share in (64, 4):
        x = torch.rand(cache_bytes // share // 4, device="cuda")
        yield f"negating 1/{share} of the cache", x.neg_


def profiled_cold_us(fn, calls=50):
    """The median kernel of `fn`, each after a fill of four times the cache."""
    scratch = torch.empty(gputimer.Timer("cuda").info.cache_bytes, dtype=torch.int32, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(calls):
            scratch.fill_(1)
            fn()
        torch.cuda.synchronize()
    on_gpu = [e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    spans = [event.time_range.elapsed_us() for event in on_gpu if "neg" in event.name]
    return statistics.median(spans) if spans else 0


def profiled_us(fn, calls=20):
    """A call's kernels, over the last calls: the clocks fall while the profiler starts."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        made, warm_at = 0, time.perf_counter() + 0.1
        while made < 2 * calls or time.perf_counter() < warm_at:
            for _ in range(calls):
                fn()
            torch.cuda.synchronize()
            made += calls
    on_gpu = [e for e in profile.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    spans = sorted((event.time_range for event in on_gpu), key=lambda span: span.start)
    return sum(span.elapsed_us() for span in spans[-calls * round(len(spans) / made) :]) / calls


def trials(measure):
    """The medians of its answer in us, and of the ms that it took."""
    runs = []
    for _ in range(TRIALS):
        began = time.perf_counter()
        runs.append((measure(), (time.perf_counter() - began) * 1e3))
    return tuple(map(statistics.median, zip(*runs, strict=True)))


def measure(fn, **options):
    ours = trials(lambda: gputimer.bench(fn, "cuda", **options).us)
    return ours, trials(lambda: do_bench(fn) * 1e3)


def main():
    if not torch.cuda.is_available():
        print("The comparison with Triton is skipped: PyTorch sees no GPU")
        return
    # The profiler comes last, because it can leave launches slower once it has run.
    measured = [
        (f"{name}, default", fn, profiled_cold_us, *measure(fn)) for name, fn in cached_workloads()
    ]
    measured += [
        (f"{name}, warm", fn, profiled_us, *measure(fn, cache="warm")) for name, fn in workloads()
    ]
    for name, fn, profiled, (our_us, our_ms), (their_us, their_ms) in measured:
        true_us = profiled(fn)
        if true_us == 0:
            sys.exit("the profiler saw no kernels, so there is no truth to compare with")
        what = f"{name}, {true_us:.1f} us"
        errors = abs(our_us - true_us), "Triton's do_bench", abs(their_us - true_us)
        print_row(f"Bench error, {what}", *errors, "us", "<= 0.5")
        print_row(f"Bench time, {what}", our_ms, "Triton's do_bench", their_ms, "ms", "<= 0.5")


main()
