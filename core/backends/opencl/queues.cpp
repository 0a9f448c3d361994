#include "core/backends/opencl/queues.hpp"

#include <algorithm>
#include <utility>

namespace gpt::opencl {

Result place_of(cl_command_queue queue, Place* out) noexcept {
  if (!queue) {
    return error(GPT_ERROR_INVALID_ARGUMENT,
                 "the queue is null, and OpenCL has no default one; pass a cl_command_queue that "
                 "was created with CL_QUEUE_PROFILING_ENABLE");
  }
  GPT_TRY(GPT_CL_QUERY(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, &out->context));
  return GPT_CL_QUERY(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE, &out->device);
}

Result require_profiling(cl_command_queue queue, cl_command_queue_properties* out) noexcept {
  GPT_TRY(GPT_CL_QUERY(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, out));
  if (*out & CL_QUEUE_PROFILING_ENABLE) return ok;
  return error(GPT_ERROR_NO_PROFILING,
               "the queue takes no timestamps; create it with CL_QUEUE_PROFILING_ENABLE (in "
               "pyopencl, properties=cl.command_queue_properties.PROFILING_ENABLE)");
}

Result Queues::require_own(cl_command_queue native) const noexcept {
  Place place;
  GPT_TRY(place_of(native, &place));
  if (place.context == context_ && place.device == device_) return ok;
  return error(GPT_ERROR_DEVICE_MISMATCH,
               "the queue is on another OpenCL %s than the timer; make a timer on that queue",
               place.context == context_ ? "device" : "context");
}

Result Queues::bind(cl_command_queue native, Queue** out) noexcept {
  if (native) {
    const std::lock_guard guard(mutex_);
    for (Queue& queue : entries_) {
      if (queue.get() != native) continue;
      share(queue);
      *out = &queue;
      return ok;
    }
  }
  // Two threads may both get here with one queue. It then has two entries, which does no harm.
  cl_command_queue_properties properties = 0;
  GPT_TRY(require_own(native));
  GPT_TRY(require_profiling(native, &properties));
  GPT_TRY(GPT_CL(clRetainCommandQueue, native));
  Owned<cl_command_queue> owner(native);
  return add(owner, (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, out);
}

Result Queues::create(Queue** out) noexcept {
  Owned<cl_command_queue> owner;
  GPT_TRY(GPT_CL_CREATE(owner, clCreateCommandQueue, context_, device_, CL_QUEUE_PROFILING_ENABLE));
  return add(owner, false, out);
}

Result Queues::add(Owned<cl_command_queue>& owner, bool out_of_order, Queue** out) noexcept {
  return backend::contained([&] {
    const std::lock_guard guard(mutex_);
    const auto unused = std::find_if(entries_.begin(), entries_.end(),
                                     [](const Queue& queue) { return !queue.owner; });
    Queue& queue = unused == entries_.end() ? entries_.emplace_back() : *unused;
    queue.owner = std::move(owner);
    queue.out_of_order = out_of_order;
    queue.flushed_bytes = 0;
    share(queue);
    *out = &queue;
    return ok;
  });
}

void Queues::release(Queue& queue) noexcept {
  if (queue.users.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  // Declared before the guard, so that the driver is called outside the lock.
  Owned<cl_command_queue> owner;
  Scratch scratch[3];
  const std::lock_guard guard(mutex_);
  // Another thread may have bound it again meanwhile.
  if (queue.users.load(std::memory_order_acquire) != 0) return;
  owner = std::move(queue.owner);
  scratch[0] = std::exchange(queue.for_marks, {});
  scratch[1] = std::exchange(queue.for_work, {});
  scratch[2] = std::exchange(queue.for_cache, {});
}

}  // namespace gpt::opencl
