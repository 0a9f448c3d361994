"""Leaves regions on in a loop of OpenCL kernels, logs each step, and writes a trace."""

import numpy as np
import pyopencl as cl

import gputimer

SOURCE = """
kernel void relax(global float* field, int sweeps) {
  float value = field[get_global_id(0)];
  for (int sweep = 0; sweep < sweeps; ++sweep) value = 0.5f * value + 1.0f;
  field[get_global_id(0)] = value;
}"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
relax = cl.Kernel(cl.Program(context, SOURCE).build(), "relax")
values = np.ones(1 << 16, np.float32)
field = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
cl.enqueue_copy(queue, field, values)
relax(queue, values.shape, None, field, np.int32(1)).wait()  # the first launch compiles

timer = gputimer.Timer(queue)
copies = []
with gputimer.trace("run.json"):
    for number in range(4):
        with timer.step(number), timer.region("step"):
            with timer.region("upload", bytes=values.nbytes):
                # pyopencl waits for the copy when its event is dropped.
                copies.append(cl.enqueue_copy(queue, field, values, is_blocking=False))
            for name, sweeps in ("forward", 20), ("backward", 40):
                with timer.region(name, flops=2 * sweeps * values.size):
                    relax(queue, values.shape, None, field, np.int32(sweeps))
        for step in timer.finished_steps():  # never waits
            print(step.step, step.totals_ms())

for step in timer.finished_steps(wait=True):
    print(step.step, step.totals_ms())
print(timer.report())
