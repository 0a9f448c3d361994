// The ring of one context, and the kernels that write to it.
#pragma once

#include <atomic>
#include <mutex>

#include "core/backends/cuda/driver.hpp"

namespace gpt::backend::cuda {

// All calls need the context current, and the thread's capture mode relaxed. Nothing here is ever
// freed: a graph may run for as long as the context lives, and all of it goes with the context.
class Stamper {
 public:
  explicit Stamper(const Driver& driver) noexcept : driver_(driver) {}

  Result open(StampRing** out) noexcept;
  // These two need it open.
  Result stamp(void* stream, uint64_t tag) noexcept;
  Result read_clock(StampClock* out) noexcept;

 private:
  struct Shared {
    StampRing ring;
    uint64_t now;
    uint64_t step;
  };

  Result prepare() noexcept;
  Result launch_clock() noexcept;

  const Driver& driver_;
  std::atomic<bool> is_open_{false};
  std::mutex open_mutex_;
  CUmodule module_ = nullptr;
  CUfunction stamp_kernel_ = nullptr;
  CUfunction clock_kernel_ = nullptr;
  CUdeviceptr counters_ = 0;
  void* shared_ = nullptr;
  CUdeviceptr shared_on_device_ = 0;

  std::mutex clock_mutex_;
  CUstream clock_stream_ = nullptr;
  CUevent clock_read_ = nullptr;
  uint64_t step_ns_ = 0;
};

}  // namespace gpt::backend::cuda
