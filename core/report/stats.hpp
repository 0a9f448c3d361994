// The statistics of one path, in memory that does not grow with the count.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/spans/span.hpp"

namespace gpt {

// Counts durations in 64 buckets per doubling, so a bucket's middle is within 0.8% of its members.
// Only the span of buckets in use is stored. Saved reports hold bucket numbers: never change them.
class Histogram {
 public:
  static constexpr uint32_t bucket_count = 58 * 64;

  static uint32_t bucket_of(int64_t ns) noexcept {
    const auto value = static_cast<uint64_t>(ns);
    const auto shift = static_cast<uint32_t>(std::bit_width(value | 64)) - 7;
    return shift * 64 + static_cast<uint32_t>(value >> shift);
  }

  void add(uint32_t bucket, uint64_t count) {
    if (bucket - first_ >= counts_.size()) [[unlikely]]
      cover(bucket, bucket + 1);
    counts_[bucket - first_] += count;
  }

  void merge(const Histogram& other);

  // About the `position`th smallest duration, counted from 1.
  [[nodiscard]] int64_t at(uint64_t position) const noexcept;

  template <class Visit>
  void for_each_bucket(Visit visit) const {
    for (uint32_t offset = 0; offset < counts_.size(); ++offset) {
      if (counts_[offset] != 0) visit(first_ + offset, counts_[offset]);
    }
  }

 private:
  void cover(uint32_t begin, uint32_t end);

  uint32_t first_ = 0;
  std::vector<uint64_t> counts_;
};

struct DropCounts {
  std::array<uint64_t, drop_names.size()> by_reason{};

  uint64_t& operator[](Drop reason) noexcept { return by_reason[static_cast<size_t>(reason)]; }
  [[nodiscard]] uint64_t total() const noexcept;
  void merge(const DropCounts& other) noexcept;
};

// Bytes or operations, and the time of just those regions that declared some.
struct Throughput {
  double amount = 0;
  int64_t ns = 0;

  void add(double more, int64_t more_ns) noexcept;
  [[nodiscard]] double per_ns() const noexcept {
    return ns > 0 ? amount / static_cast<double>(ns) : 0;
  }
};

// Many ranks' totals may pass the 292 years that fit, and a damaged file may hold anything.
inline int64_t saturated_sum(int64_t left, int64_t right) noexcept {
  int64_t sum = 0;
  return __builtin_add_overflow(left, right, &sum) ? INT64_MAX : sum;
}

struct Stats {
  uint64_t count = 0;
  int64_t total_ns = 0;
  int64_t host_ns = 0;
  int64_t children_ns = 0;
  int64_t min_ns = INT64_MAX;
  int64_t max_ns = 0;
  // The sum of squared distances from an earlier mean. Plain squares would cancel, as would those
  // from a slow first call, and a running mean would cost a division each time.
  double pivot_ns = 0;
  double squares = 0;
  // How many of the spans saw no work.
  uint64_t idle = 0;
  uint64_t replayed = 0;
  Histogram histogram;
  Throughput bytes;
  Throughput flops;
  DropCounts dropped;

  // For one that was measured or dropped. If this throws, nothing has changed.
  [[gnu::always_inline]] void add(const Span& span) {
    if (span.outcome == Span::Outcome::dropped) [[unlikely]]
      return void(dropped[span.reason] += span.repeats);
    const int64_t ns = span.ns;
    histogram.add(Histogram::bucket_of(ns), 1);
    ++count;
    total_ns = saturated_sum(total_ns, ns);
    host_ns = saturated_sum(host_ns, span.host_ns);
    if (span.children_ns != 0) children_ns = saturated_sum(children_ns, span.children_ns);
    if (span.idle || span.replayed) [[unlikely]] {
      idle += span.idle;
      replayed += span.replayed;
    }
    min_ns = std::min(min_ns, ns);
    max_ns = std::max(max_ns, ns);
    const double distance = static_cast<double>(ns) - pivot_ns;
    squares += distance * distance;
    if ((count & (count - 1)) == 0) [[unlikely]]
      pivot_on_mean();
    if (span.work.is_declared()) [[unlikely]] {
      bytes.add(span.work.bytes, ns);
      flops.add(span.work.flops, ns);
    }
  }

  // If this throws, nothing has changed.
  void merge(const Stats& other);

  [[nodiscard]] bool empty() const noexcept { return count == 0 && dropped.total() == 0; }
  [[nodiscard]] int64_t self_ns() const noexcept {
    return std::max<int64_t>(0, total_ns - children_ns);
  }
  [[nodiscard]] double mean_ns() const noexcept;
  // The sum of squared distances from the mean.
  [[nodiscard]] double central_squares() const noexcept;
  [[nodiscard]] double stddev_ns() const noexcept;
  [[nodiscard]] int64_t percentile_ns(double percent) const noexcept;

 private:
  void pivot_on_mean() noexcept;
};

}  // namespace gpt
