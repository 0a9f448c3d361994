#pragma once

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "core/backends/events/vendor.hpp"

namespace gpt::backend::events {

// Tells when a stream has too many of our marks pending. No runtime says how full a queue is, so
// this remembers one mark in every few, and asks about those.
class QueueWatch {
 public:
  // A mark's own event, and how often it has been placed.
  struct Watched {
    void* own_event = nullptr;
    std::atomic<uint32_t> placements{0};
  };

  void set_limit(size_t marks) noexcept { most_samples_ = marks / stride; }

  // Follows a placement. After a failure to allocate, the count is a little low.
  void note(const Watched& mark, uint64_t stream) noexcept {
    thread_local constinit uint32_t noted = 0;
    if (most_samples_ == 0 || ++noted % stride != 0) return;
    const std::unique_lock guard(mutex_, std::try_to_lock);
    if (!guard) return;
    static_cast<void>(contained([&] {
      samples_.push_back({&mark, mark.placements.load(std::memory_order_relaxed), stream});
      return ok;
    }));
    may_be_full_.store(samples_.size() >= most_samples_, std::memory_order_relaxed);
  }

  // `is_pending` takes an event. A thread that finds another asking the driver does not wait.
  template <class IsPending>
  bool is_full(uint64_t stream, IsPending is_pending) noexcept {
    if (!may_be_full_.load(std::memory_order_relaxed)) [[likely]]
      return false;
    const std::unique_lock guard(mutex_, std::try_to_lock);
    if (!guard) return false;
    // Behind a stream's pending mark, the later ones are pending too.
    const uint64_t none = UINT64_MAX;
    uint64_t busy_stream = none;
    std::erase_if(samples_, [&](const Sample& sample) {
      if (sample.mark->placements.load(std::memory_order_relaxed) != sample.placement) return true;
      if (sample.stream != busy_stream && !is_pending(sample.mark->own_event)) return true;
      busy_stream = sample.stream;
      return false;
    });
    const bool full = std::cmp_greater_equal(std::ranges::count(samples_, stream, &Sample::stream),
                                             most_samples_);
    may_be_full_.store(full, std::memory_order_relaxed);
    return full;
  }

  // The mark is about to be destroyed.
  void forget(const Watched& mark) noexcept {
    const std::lock_guard guard(mutex_);
    std::erase_if(samples_, [&](const Sample& sample) { return sample.mark == &mark; });
  }

 private:
  // A prime, so that streams that take turns are all sampled.
  static constexpr uint32_t stride = 31;

  struct Sample {
    const Watched* mark;
    uint32_t placement;
    uint64_t stream;
  };

  size_t most_samples_ = 0;
  std::atomic<bool> may_be_full_{false};
  std::mutex mutex_;
  std::vector<Sample> samples_;
};

}  // namespace gpt::backend::events
