"""Finds the best tile for a matrix transpose at each size, and plots the throughput.

python tune_opencl.py [--largest 2048] [--plot transpose.svg]
"""

import argparse

import numpy as np
import pyopencl as cl

import gputimer

SOURCE = """
kernel void transpose(global const float* in, global float* out, int n) {
  local float tile[TILE][TILE + 1];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * n + top + x] = tile[x][y];
}"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--largest", type=int, default=2048)
parser.add_argument("--plot", default="transpose.svg")
arguments = parser.parse_args()

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
kernels = {
    tile: cl.Kernel(cl.Program(context, SOURCE).build(f"-DTILE={tile}"), "transpose")
    for tile in (4, 8, 16, 32)
}


def candidates(n):
    matrix = np.arange(n * n, dtype=np.float32).reshape(n, n)
    source = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix)
    result = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, matrix.nbytes)

    def launcher(tile):
        return lambda: kernels[tile](queue, (n, n), (tile, tile), source, result, np.int32(n))

    return {f"tile {tile}": launcher(tile) for tile in kernels}


sizes = [n for n in (128, 256, 512, 1024, 2048, 4096) if n <= arguments.largest]
results = gputimer.sweep(
    candidates,
    queue,
    {"n": sizes},
    cache="warm",
    bytes=lambda n: 2 * 4 * n * n,
    tolerance=0.02,
    on_error="record",  # a tile may be too large for the device
)
print(results)
for n in sizes:
    print(f"best for {n}: {results.where(n=n).best.parameters['candidate']}")
results.plot(arguments.plot, y="bytes")
