// Takes one sample at a time on a timer. The caller's work goes between `start` and `stop`.
#pragma once

#include <memory>

#include "core/bench/sample.hpp"
#include "core/points/timer.hpp"

namespace gpt::bench {

class Sampler {
 public:
  virtual ~Sampler() = default;

  // Comes before the caller's setup, and may wait.
  virtual void prepare(const Order& /*order*/) {}
  // After a failure of either, call `abandon`.
  virtual void start(const Order& order) = 0;
  virtual void stop() = 0;
  virtual void abandon() noexcept {}

  // Whether the stopped sample has ended; a negative timeout means no limit.
  virtual bool wait(int64_t /*timeout_ns*/) { return true; }
  // The sample that has ended, without its `clock_ns` or the sensors' readings.
  virtual Reading read() = 0;
};

// `flush_bytes` is 0 for a warm cache.
std::unique_ptr<Sampler> make_cpu_sampler(uint64_t flush_bytes);
std::unique_ptr<Sampler> make_device_sampler(std::shared_ptr<Timer> timer, uint64_t flush_bytes);

}  // namespace gpt::bench
