"""An interval beside a pair of the real CuPy's events, on AMD's real runtime and a fake device.

Only the host's cost is counted: the stream is busy during the records, and idle at the readings.
"""

import statistics
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
sys.path += [str(HERE.parent / folder) for folder in ("frameworks", "python")]

import real_software  # noqa: E402
from harness import ROUNDS, print_row  # noqa: E402

PAIRS = 50


def ns_per_interval(stream, work, record_pairs, read):
    work(2 * real_software.MS)
    began = time.perf_counter_ns()
    pairs = record_pairs()
    recording_ns = time.perf_counter_ns() - began
    stream.synchronize()
    began = time.perf_counter_ns()
    while pairs:
        read(*pairs.pop())
    return (recording_ns + time.perf_counter_ns() - began) / PAIRS


def measure():
    from cupy import cuda
    from cupy_cases import work

    import gputimer

    def their_pairs():
        pairs = [(cuda.Event(), cuda.Event()) for _ in range(PAIRS)]
        for start, stop in pairs:
            start.record()
            stop.record()
        return pairs

    def their_reading(start, stop):
        stop.synchronize()
        cuda.get_elapsed_time(start, stop)

    theirs = (their_pairs, their_reading)
    with cuda.Stream(non_blocking=True) as stream:
        for name, target in {'Timer("cuda")': "cuda", "Timer(stream)": stream}.items():
            timer = gputimer.Timer(target)
            ours = (
                lambda record=timer.record: [(record(), record()) for _ in range(PAIRS)],
                timer.elapsed_ns,
            )
            rounds = [
                [ns_per_interval(stream, work, *way) for way in (ours, theirs)]
                for _ in range(5 * ROUNDS)
            ]
            our_ns, their_ns = map(statistics.median, zip(*rounds, strict=True))
            operation = f"Python: interval on {name}, HIP 6, Fake HSA device"
            print_row(operation, our_ns, "a CuPy event pair", their_ns, "ns", "<= 0.5")


if __name__ == "__main__":
    if real_software.PACKAGES.exists() and real_software.FAKE_HSA.exists():
        module = Path(__file__).stem
        code = f"sys.path.append({str(HERE)!r}); import {module}; {module}.measure()"
        print(real_software.run(code, real_software.for_cupy()).stdout, end="")
    else:
        print("CuPy on HIP is not measured: ./dev test --all installs what it needs")
