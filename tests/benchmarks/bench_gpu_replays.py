"""What a region adds to a replay on an NVIDIA GPU, beside a pair of event nodes. Else no rows."""

import statistics
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path

from harness import ROUNDS, print_row

import gputimer

sys.path.insert(0, str(Path(__file__).parents[1] / "gpu"))
from cuda_driver import OUT, Driver, DriverError

KERNELS = 100
RECORD_EXTERNAL = 1


def measure(cu):
    stream, spin = cu.stream(), cu.spinner()
    timer = gputimer.Timer("cuda", stream=stream)
    events = [cu.EventCreate(OUT, 0) for _ in range(2 * KERNELS)]

    @contextmanager
    def event_nodes():
        cu.EventRecordWithFlags(events.pop(), stream, RECORD_EXTERNAL)
        yield
        cu.EventRecordWithFlags(events.pop(), stream, RECORD_EXTERNAL)

    def graph_with(marks):
        cu.StreamBeginCapture(stream, 0)
        for _ in range(KERNELS):
            with marks():
                spin(stream, 5000)
        return cu.instance(stream)

    def ns_a_kernel(graph):
        # The first launch keeps the device busy while the host queues the second.
        cu.GraphLaunch(graph, stream)
        start = timer.record()
        cu.GraphLaunch(graph, stream)
        return timer.elapsed_ns(start, timer.record()) / KERNELS

    graphs = [graph_with(marks) for marks in (nullcontext, lambda: timer.region("x"), event_nodes)]
    rounds = [[ns_a_kernel(graph) for graph in graphs] for _ in range(ROUNDS)]
    bare, ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    print_row("Replayed kernel in a region", ours, "the bare kernel", bare, "ns", "<= +2000")
    print_row("Added to a replay", ours - bare, "two event nodes", theirs - bare, "ns", "<= 1")


try:
    driver = Driver()
except (OSError, DriverError):
    sys.exit()
if not driver.simulated:
    measure(driver)
