"""The Python side of harness.hpp, which describes the rows."""

import statistics
import timeit

ROUNDS = 41


def print_row(operation, ours, reference_name, reference, unit, target=""):
    print("row", operation, ours, reference_name, reference, unit, target, sep="\t", flush=True)


def compare(operation, ours, reference_name, reference, *, names, calls, target=""):
    """Times two statements, whose globals are `names`, in alternating rounds."""
    timers = [timeit.Timer(statement, globals=names) for statement in (ours, reference)]
    rounds = [[timer.timeit(calls) * 1e9 / calls for timer in timers] for _ in range(ROUNDS)]
    our_ns, reference_ns = map(statistics.median, zip(*rounds, strict=True))
    print_row(operation, our_ns, reference_name, reference_ns, "ns", target)
