"""Python's remaining features, and the commands, each beside a peer or a floor."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit

from harness import compare, print_row

import gputimer


def median_ms(action, runs=7):
    return statistics.median(timeit.repeat(action, number=1, repeat=runs)) * 1e3


def small_calls():
    names = {"gputimer": gputimer, "timer": gputimer.Timer("cpu"), "clock": time.perf_counter_ns}
    for operation, statement in [
        ("record", "timer.record()"),
        ("record and timestamp", "timer.record().timestamp_ns"),
        ("create a timer", "gputimer.Timer('cpu')"),
    ]:
        compare(
            f"Python: {operation}, CPU",
            statement,
            "perf_counter_ns",
            "clock()",
            names=names,
            calls=5000,
        )


def benches():
    data = list(range(1000))
    works = {"sum": lambda: sum(data), "max": lambda: max(data)}
    peers = [timeit.Timer(work) for work in works.values()]
    ours = median_ms(lambda: gputimer.bench(works["sum"], "cpu"))
    theirs = median_ms(peers[0].autorange, runs=3)
    print_row("Python: bench of a sum, CPU", ours, "timeit's autorange", theirs, "ms")
    ours = median_ms(lambda: gputimer.compare(works, "cpu"))
    theirs = median_ms(lambda: [peer.autorange() for peer in peers], runs=3)
    print_row("Python: compare of two, CPU", ours, "timeit's autorange of each", theirs, "ms")


def ranks():
    timer = gputimer.Timer("cpu")
    for layer in range(100):
        timer.begin(f"layer {layer}").end()
    report = timer.report()
    many, few = (median_ms(lambda n=n: gputimer.merge([report] * n)) * 1e3 / n for n in (1024, 2))
    print_row("Python: merge of 100 paths, per rank of 1,024", many, "per rank of 2", few, "us")


def traced_ns(path, regions):
    timer = gputimer.Timer("cpu")
    began = time.perf_counter_ns()
    with gputimer.trace(path):
        for _ in range(regions):
            with timer.region("work"):
                pass
    return (time.perf_counter_ns() - began) / regions


def traces_and_commands():
    def python(*words):
        run = [sys.executable, *words]
        return median_ms(lambda: subprocess.run(run, capture_output=True, check=True), runs=3)

    ns = statistics.median(traced_ns(path, 100_000) for path in ("a.json", "b.json"))
    print_row("Python: write a trace, per event", ns, "5 million a second", 200, "ns", "<= 1")
    start_up = python("-c", "")
    for words in (["devices"], ["check", "cpu"], ["merge", "-o", "both.json", "a.json", "b.json"]):
        name = "merge of 200,000 events" if words[0] == "merge" else " ".join(words)
        print_row(
            f"Command: {name}",
            python("-m", "gputimer", *words),
            "Python's start-up",
            start_up,
            "ms",
        )


small_calls()
benches()
ranks()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    traces_and_commands()
