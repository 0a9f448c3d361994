// A lock that its usual thread can pass without an atomic operation.
#pragma once

#include "core/base/spin_lock.hpp"
#include "core/platform/os.hpp"

// The default model calls a function for each access. glibc keeps room for a few such variables
// even in a library that is opened late.
#ifdef __GLIBC__
#define GPT_QUICK_THREAD_LOCAL [[gnu::tls_model("initial-exec")]] inline constinit thread_local
#else
#define GPT_QUICK_THREAD_LOCAL inline constinit thread_local
#endif

namespace gpt {

// The lock that this thread is inside by its bias. The variable's address names the thread.
GPT_QUICK_THREAD_LOCAL std::atomic<const void*> inside_by_bias{nullptr};

// Two atomic exchanges would be a fifth of a CPU region. So a thread that has had the lock to
// itself for a while earns a bias, and from then on only raises a flag and checks the bias. Another
// thread takes the bias away, and has the system fence all threads: after that, either it sees the
// flag or the owner sees the change.
class BiasedLock {
 public:
  void lock() noexcept {
    // The first fence takes milliseconds to prepare, and the owner need not wait for that.
    if (other_owner()) [[unlikely]]
      os::prepare_to_fence_all_threads();
    lock_.lock();
    if (const std::atomic<const void*>* owner = other_owner()) [[unlikely]]
      revoke(*owner);
  }
  void unlock() noexcept { lock_.unlock(); }

  // Runs `body`, which takes no other biased lock and does not throw, under the lock. It is told
  // whether the bias let it in.
  template <class Body>
  [[gnu::always_inline]] auto run(Body body) noexcept {
    inside_by_bias.store(this, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const bool biased = owner_.load(std::memory_order_relaxed) == &inside_by_bias;
    if (!biased) [[unlikely]] {
      inside_by_bias.store(nullptr, std::memory_order_release);
      lock();
    }
    const auto result = body(biased);
    if (biased) [[likely]] {
      inside_by_bias.store(nullptr, std::memory_order_release);
    } else {
      unlock();
    }
    return result;
  }

  // These two need the lock. A thread that may have earned the bias must drop it before it ends.
  void earn_bias() noexcept {
    // Enough to pay for the fence that will take it away again.
    constexpr uint32_t uses_needed = 4096;
    if (++uses_ >= uses_needed && os::can_fence_all_threads()) {
      owner_.store(&inside_by_bias, std::memory_order_relaxed);
    }
  }
  void drop_bias() noexcept {
    owner_.store(nullptr, std::memory_order_relaxed);
    uses_ = 0;
  }

 private:
  [[nodiscard]] const std::atomic<const void*>* other_owner() const noexcept {
    const std::atomic<const void*>* const owner = owner_.load(std::memory_order_relaxed);
    return owner == &inside_by_bias ? nullptr : owner;
  }

  [[gnu::noinline]] void revoke(const std::atomic<const void*>& inside) noexcept {
    drop_bias();
    os::fence_all_threads();
    // The owner leaves within nanoseconds, unless it has lost its core.
    constexpr int spins_before_sleeping = 10'000;
    for (int spins = 0; inside.load(std::memory_order_acquire) == this; ++spins) {
      if (spins > spins_before_sleeping) std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

  std::atomic<const std::atomic<const void*>*> owner_{nullptr};
  SpinLock lock_;
  uint32_t uses_ = 0;
};

}  // namespace gpt
