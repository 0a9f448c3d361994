#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/backends/opencl/api.hpp"

namespace gpt::opencl {

// Device memory that is allocated on first use.
struct Scratch {
  Owned<cl_mem> buffer;
  size_t bytes = 0;
};

// A command queue that streams or marks are using.
struct Queue {
  Owned<cl_command_queue> owner;
  bool out_of_order = false;
  std::atomic<uint32_t> users{0};
  // The size of a cache flush on a GPU that no mark has followed yet.
  std::atomic<uint64_t> flushed_bytes{0};

  // Each queue has its own, since a driver may order the commands that write to one buffer.
  std::mutex scratch_mutex;
  Scratch for_marks;
  Scratch for_work;
  Scratch for_cache;

  [[nodiscard]] cl_command_queue get() const noexcept { return owner.get(); }

  // Both complete after all earlier commands. Only a barrier holds back later ones.
  Result marker(cl_event* event) const noexcept {
    return GPT_CL(clEnqueueMarkerWithWaitList, get(), 0, nullptr, event);
  }
  Result barrier(cl_event* event) const noexcept {
    return GPT_CL(clEnqueueBarrierWithWaitList, get(), 0, nullptr, event);
  }
};

// The queues in use on one device. All users of a queue share one OpenCL reference, because
// clReleaseCommandQueue flushes, and is undefined while a user event is unset.
class Queues {
 public:
  Queues(cl_context context, cl_device_id device) noexcept : context_(context), device_(device) {}

  // Each of these three adds a user.
  Result bind(cl_command_queue native, Queue** out) noexcept;
  Result create(Queue** out) noexcept;
  static void share(Queue& queue) noexcept { queue.users.fetch_add(1, std::memory_order_relaxed); }

  void release(Queue& queue) noexcept;

  // Fails unless the queue is on this context and device.
  Result require_own(cl_command_queue native) const noexcept;

 private:
  Result add(Owned<cl_command_queue>& owner, bool out_of_order, Queue** out) noexcept;

  cl_context context_;
  cl_device_id device_;
  std::mutex mutex_;
  // An entry with no owner is free.
  std::deque<Queue> entries_;
};

// Where a queue is.
struct Place {
  cl_context context = nullptr;
  cl_device_id device = nullptr;
};
Result place_of(cl_command_queue queue, Place* out) noexcept;

// The queue's properties, or an error if it takes no timestamps.
Result require_profiling(cl_command_queue queue, cl_command_queue_properties* out) noexcept;

}  // namespace gpt::opencl
