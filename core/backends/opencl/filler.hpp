#pragma once

#include <mutex>

#include "core/backends/opencl/platforms.hpp"
#include "core/backends/opencl/queues.hpp"

namespace gpt::opencl {

// The real commands that the module queues. All are buffer fills, which need no compiler: some
// devices have none, and elsewhere it would add a second or so to the first timer.
class Filler {
 public:
  Filler(cl_context context, const Description& device) noexcept;

  // The smallest real command.
  Result touch(Queue& queue, cl_event* event) noexcept;
  // Keeps the device busy for roughly `ns`, and gives the first and last of the events.
  Result work(Queue& queue, int64_t ns, Owned<cl_event>& first, Owned<cl_event>& last) noexcept;
  Result flush_cache(Queue& queue, uint64_t bytes) noexcept;

 private:
  Result fill(Queue& queue, Scratch& scratch, size_t capacity, size_t bytes,
              cl_event* event) noexcept;
  double bytes_per_ns() noexcept;

  cl_context context_;
  const uint64_t largest_buffer_bytes_;
  const size_t work_buffer_bytes_;

  // The speed is a guess at first, and then comes from the latest work that has finished.
  std::mutex speed_mutex_;
  double bytes_per_ns_;
  Owned<cl_event> sample_;
  size_t sample_bytes_ = 0;
};

}  // namespace gpt::opencl
