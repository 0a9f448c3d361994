// This folder plays the HSA library under AMD's real HIP runtime, so that it runs with no GPU.
//
// Link or preload it ahead of the runtime. What it leaves out reaches the real HSA library, which
// was never started and answers with an error. No GPU code runs: a kernel is known by its name,
// and its stamps are computed, so they are exact however busy the machine is.
#pragma once

#pragma GCC visibility push(default)
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#pragma GCC visibility pop

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <string>

namespace fake_hsa {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;

inline constexpr hsa_status_t success = HSA_STATUS_SUCCESS;

inline uint64_t as_stamp(Time time) { return time.time_since_epoch().count(); }

// Most calls give their result through a pointer whose type depends on what was asked.
template <class Value>
hsa_status_t answer(void* out, const Value& value) {
  std::memcpy(out, &value, sizeof value);
  return success;
}

inline hsa_status_t answer(void* out, const std::string& text) {
  std::memcpy(out, text.c_str(), text.size() + 1);
  return success;
}

bool satisfies(int64_t value, uint32_t condition, int64_t bound);

class Signal {
 public:
  static Signal& create(int64_t value);
  static Signal& of(hsa_signal_t handle) { return *reinterpret_cast<Signal*>(handle.handle); }
  hsa_signal_t handle() { return {reinterpret_cast<uint64_t>(this)}; }

  std::atomic_ref<int64_t> value() { return std::atomic_ref(const_cast<int64_t&>(abi.value)); }
  // Follows every change of the value.
  void announce(Time changed_at);

  // Gives the time at which `done` came true, or the deadline passed.
  template <class Done>
  Time await(Done done, Time deadline = Time::max()) {
    const auto nap = stored_to_directly ? std::chrono::microseconds(50) : std::chrono::seconds(1);
    std::unique_lock lock(mutex_);
    while (!done() && Clock::now() < deadline)
      changed_.wait_until(lock, std::min(deadline, Clock::now() + nap));
    return stored_to_directly ? Clock::now() : changed_at_;
  }

  // The runtime reads a handle as the address of this.
  amd_signal_t abi{};
  std::atomic<bool> stored_to_directly{false};
  std::atomic<int> handlers{0};

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  Time changed_at_;
};

// What a kernel's symbol and its code object both point to.
struct Kernel {
  // The runtime may read a kernel descriptor here.
  char descriptor[256] = {};
  std::string name;
};

}  // namespace fake_hsa
