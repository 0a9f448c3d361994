#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "core/base/process.hpp"

namespace gpt {

// A small lock for data that is almost never contended. It takes one atomic operation where a
// mutex takes two, and has no destructor to run at exit. A forked child can take it even if a
// thread of the parent held it, so what it guards must tolerate a half-made change there.
class SpinLock {
 public:
  void lock() noexcept {
    if (!try_lock()) [[unlikely]]
      lock_contended();
  }

  bool try_lock() noexcept {
    const uint32_t holder = process::generation();
    return holder_.exchange(holder, std::memory_order_acquire) != holder;
  }

  void unlock() noexcept { holder_.store(0, std::memory_order_release); }

 private:
  // The holder may be inside a driver call, or have a lower priority, so spinning must end.
  [[gnu::noinline]] void lock_contended() noexcept {
    constexpr int yields_before_sleeping = 64;
    for (int yields = 0; !try_lock();) {
      if (yields < yields_before_sleeping) {
        ++yields;
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
  }

  // The generation of the process that holds the lock, or 0.
  std::atomic<uint32_t> holder_{0};
};

}  // namespace gpt
