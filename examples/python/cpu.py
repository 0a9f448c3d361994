"""Times host code with the stopwatch and with points. Needs nothing but gputimer."""

import time

import gputimer

timer = gputimer.Timer("cpu")

with timer:
    time.sleep(0.01)
print(f"sleep: {timer.ms:.3f} ms")

start = timer.record()
sorted(range(100_000), key=str)
stop = timer.record()
print(f"sort: {timer.elapsed_ns(start, stop) / 1e6:.3f} ms")
