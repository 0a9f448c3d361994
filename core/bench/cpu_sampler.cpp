#include <vector>

#include "core/bench/sampler.hpp"
#include "core/points/cpu_clock.hpp"

namespace gpt::bench {
namespace {

class CpuSampler final : public Sampler {
 public:
  explicit CpuSampler(uint64_t flush_bytes) : scratch_(flush_bytes) {}

  void start(const Order& order) override {
    if (!order.first_call) flush_cache();
    // The first read brings the clock's own code and data back into the cache.
    before_ = cpu_clock.read();
    before_ = cpu_clock.read();
    start_ = cpu_clock.read();
  }

  void stop() override { stop_ = cpu_clock.read(); }

  Reading read() override {
    const auto ns = static_cast<double>(cpu_clock.elapsed_ns(start_, stop_));
    return {.outcome = ns < 0 ? outcome::bad_timestamp : outcome::good,
            .ns = ns,
            .empty_ns = static_cast<double>(cpu_clock.elapsed_ns(before_, start_)),
            .host_ns = ns};
  }

 private:
  // Not memset, which goes round the cache for a block this large.
  void flush_cache() {
    constexpr size_t line_bytes = 64;
    volatile char* const bytes = scratch_.data();
    for (size_t at = 0; at < scratch_.size(); at += line_bytes) bytes[at] = 1;
  }

  std::vector<char> scratch_;
  uint64_t before_ = 0;
  uint64_t start_ = 0;
  uint64_t stop_ = 0;
};

}  // namespace

std::unique_ptr<Sampler> make_cpu_sampler(uint64_t flush_bytes) {
  return std::make_unique<CpuSampler>(flush_bytes);
}

}  // namespace gpt::bench
