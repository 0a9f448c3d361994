"""Times each step of a CuPy loop without ever stalling the stream."""

import itertools

import cupy

import gputimer

with cupy.cuda.Stream(non_blocking=True) as stream:
    x = cupy.ones(1 << 26, dtype=cupy.float32)
    x *= 1.5  # The first call compiles the kernel.

    timer = gputimer.Timer(stream)
    points = [timer.record()]
    for _ in range(5):
        x *= 1.5
        points.append(timer.record())

for step, (start, stop) in enumerate(itertools.pairwise(points)):
    print(f"step {step}: {timer.elapsed_ns(start, stop) / 1e6:.3f} ms")
