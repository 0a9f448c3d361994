import contextlib
import functools
import pickle
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path
from statistics import median
from time import perf_counter_ns

from harness import compare, print_row

import gputimer


class ByHand:
    """What people write: a context manager that adds to a total for each name."""

    __slots__ = ("name", "start")

    def __init__(self, name):
        self.name = name

    def __enter__(self):
        self.start = perf_counter_ns()

    def __exit__(self, kind, error, traceback):
        totals[self.name] += perf_counter_ns() - self.start


def timed_by_hand(function):
    @functools.wraps(function)
    def timed(*arguments, **keywords):
        with ByHand("x"):
            return function(*arguments, **keywords)

    return timed


def nothing():
    pass


def us_per_path(paths, use):
    timer = gputimer.Timer("cpu")
    for path in range(paths):
        timer.begin(str(path)).end()
    return min(timeit.repeat(lambda: use(timer.report()), number=1, repeat=3)) * 1e6 / paths


totals = {"x": 0}
timer, off = gputimer.Timer("cpu"), gputimer.Timer("cpu")
off.enabled = False
ours, theirs, nullcontext = (
    timer.region("x")(nothing),
    timed_by_hand(nothing),
    contextlib.nullcontext,
)

by_hand = ("a perf_counter_ns class", "with ByHand('x'): pass")
run = functools.partial(compare, names=globals(), calls=20_000)
run("Python: with timer.region, CPU", "with timer.region('x'): pass", *by_hand, target="<= 0.5")
run("Python: begin and end, CPU", "timer.begin('x').end()", *by_hand)
run("Python: region with bytes, CPU", "with timer.region('x', bytes=8): pass", *by_hand)
run("Python: decorated call, CPU", "ours()", "a perf_counter_ns decorator", "theirs()")
run(
    "Python: region, switched off",
    "with off.region('x'): pass",
    "nullcontext",
    "with nullcontext(): pass",
)

for what, use in (
    ("rows", gputimer.Report.rows),
    ("pickle", lambda report: pickle.loads(pickle.dumps(report))),
):
    large, small = us_per_path(50_000, use), us_per_path(10, use)
    print_row(
        f"Python: report and {what}, per path of 50,000", large, "per path of 10", small, "us"
    )

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "trace.json"
    loop = timeit.Timer("with timer.region('x'): pass", globals=globals())
    traced, untraced = [], []
    for _ in range(7):
        untraced.append(loop.timeit(1_000_000) * 1000)
        with gputimer.trace(path):
            traced.append(loop.timeit(1_000_000) * 1000)
    figures = (median(traced), "untraced", median(untraced))
    print_row("Python: traced region, CPU", *figures, "ns", "<= 1.5")
    began = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "gputimer", "report", path], check=True, capture_output=True
    )
    seconds = time.perf_counter() - began
print_row("Command: report on a trace of a million events", seconds, "the limit", 5, "s", "<= 1")
