"""Times an OpenCL kernel between two points, and by its own event. PYOPENCL_CTX picks a device."""

import pyopencl as cl

import gputimer

SOURCE = """
kernel void iterate(global float* out) {
  float x = get_global_id(0);
  for (int i = 0; i < 200; ++i) x = sqrt(x + 1);
  out[get_global_id(0)] = x;
}"""
COUNT = 1 << 16

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
kernel = cl.Kernel(cl.Program(context, SOURCE).build(), "iterate")
out = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 4 * COUNT)
kernel(queue, (COUNT,), None, out).wait()  # The first launch may compile.

timer = gputimer.Timer(queue)
with timer:
    event = kernel(queue, (COUNT,), None, out)
print(f"on the queue: {timer.ms:.3f} ms")

kernel_ns = timer.elapsed_ns(timer.adopt(event, "start"), timer.adopt(event, "end"))
print(f"the kernel alone: {kernel_ns / 1e6:.3f} ms, on {timer.info.device_name}")
