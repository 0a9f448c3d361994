#pragma once

#include <deque>
#include <mutex>
#include <tuple>
#include <vector>

#include "core/backends/sycl/runtime.hpp"

namespace gpt::backend::dpcpp {

// Device memory for the real commands that the module queues. All are memsets, which need no
// device compiler. The memory goes only after the last of them, yet nothing here waits.
class Scratch {
 public:
  // The memory is of this queue's context and device.
  explicit Scratch(sycl::queue home) : home_(std::move(home)) {}
  ~Scratch() { release(); }

  // Writes `bytes` of a block of at least `capacity`, behind all that the queue has.
  sycl::event fill(sycl::queue& queue, size_t capacity, size_t bytes) {
    const std::lock_guard guard(mutex_);
    if (capacity_ < capacity) {
      release();
      memory_ = sycl::malloc_device(capacity, home_);
      if (!memory_) throw sycl::exception(sycl::errc::memory_allocation, "sycl::malloc_device");
      capacity_ = capacity;
    }
    forget_finished();
    if (!queue.is_in_order()) queue.ext_oneapi_submit_barrier();
    // Not queue::memset, which overtakes a barrier that is itself waiting for a host task.
    return writers_.emplace_back(
        queue.submit([&](sycl::handler& handler) { handler.memset(memory_, 0x5a, bytes); }));
  }

 private:
  void forget_finished() {
    while (!writers_.empty() && is_complete(writers_.front())) writers_.pop_front();
  }

  // After a failure the memory is left to its context, since it may still be written.
  void release() noexcept {
    if (!memory_) return;
    std::ignore = guarded([&] {
      const auto free = [memory = memory_, context = home_.get_context()] {
        sycl::free(memory, context);
      };
      forget_finished();
      if (writers_.empty()) {
        free();
        return ok;
      }
      // On a queue of its own, so that nothing waits behind it.
      private_queue(home_.get_context(), home_.get_device()).submit([&](sycl::handler& handler) {
        handler.depends_on(std::vector(writers_.begin(), writers_.end()));
        handler.host_task(free);
      });
      return ok;
    });
    memory_ = nullptr;
    capacity_ = 0;
    writers_.clear();
  }

  sycl::queue home_;
  std::mutex mutex_;
  void* memory_ = nullptr;
  size_t capacity_ = 0;
  std::deque<sycl::event> writers_;
};

}  // namespace gpt::backend::dpcpp
