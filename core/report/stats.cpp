#include "core/report/stats.hpp"

#include <cfloat>
#include <cmath>
#include <numeric>

namespace gpt {

void Histogram::cover(uint32_t begin, uint32_t end) {
  if (begin >= first_ && end <= first_ + counts_.size()) return;
  // Small at first, since a step's path often has one region; then a doubling at a time.
  const uint32_t step = counts_.empty() ? 8 : 64;
  if (!counts_.empty()) {
    begin = std::min(begin, first_);
    end = std::max(end, first_ + static_cast<uint32_t>(counts_.size()));
  }
  begin -= begin % step;
  const uint32_t size = (end - begin + step - 1) / step * step;
  std::vector<uint64_t> wider(size);
  if (!counts_.empty()) std::copy(counts_.begin(), counts_.end(), &wider[first_ - begin]);
  counts_.swap(wider);
  first_ = begin;
}

void Histogram::merge(const Histogram& other) {
  if (other.counts_.empty()) return;
  cover(other.first_, other.first_ + static_cast<uint32_t>(other.counts_.size()));
  uint64_t* ours = &counts_[other.first_ - first_];
  for (const uint64_t count : other.counts_) *ours++ += count;
}

int64_t Histogram::at(uint64_t position) const noexcept {
  uint32_t bucket = first_;
  for (const uint64_t count : counts_) {
    if (position <= count) break;
    position -= count;
    ++bucket;
  }
  bucket = std::min(bucket, bucket_count - 1);
  const uint32_t shift = std::max(bucket / 64, 1U) - 1;
  return (int64_t{bucket - shift * 64} << shift) + (int64_t{1} << shift) / 2;
}

uint64_t DropCounts::total() const noexcept {
  return std::accumulate(by_reason.begin(), by_reason.end(), uint64_t{0});
}

void DropCounts::merge(const DropCounts& other) noexcept {
  for (size_t reason = 0; reason < by_reason.size(); ++reason) {
    by_reason[reason] += other.by_reason[reason];
  }
}

void Throughput::add(double more, int64_t more_ns) noexcept {
  if (more <= 0) return;
  amount = std::min(amount + more, DBL_MAX);
  ns = saturated_sum(ns, more_ns);
}

void Stats::merge(const Stats& other) {
  histogram.merge(other.histogram);
  dropped.merge(other.dropped);
  children_ns = saturated_sum(children_ns, other.children_ns);
  if (other.count == 0) return;
  if (count == 0) pivot_ns = other.mean_ns();
  const double apart = other.mean_ns() - pivot_ns;
  squares += other.central_squares() + static_cast<double>(other.count) * apart * apart;
  count += other.count;
  idle += other.idle;
  replayed += other.replayed;
  total_ns = saturated_sum(total_ns, other.total_ns);
  host_ns = saturated_sum(host_ns, other.host_ns);
  min_ns = std::min(min_ns, other.min_ns);
  max_ns = std::max(max_ns, other.max_ns);
  bytes.add(other.bytes.amount, other.bytes.ns);
  flops.add(other.flops.amount, other.flops.ns);
  pivot_on_mean();
}

void Stats::pivot_on_mean() noexcept {
  squares = count < 2 ? 0 : central_squares();
  pivot_ns = mean_ns();
}

double Stats::mean_ns() const noexcept {
  return count == 0 ? 0 : static_cast<double>(total_ns) / static_cast<double>(count);
}

double Stats::central_squares() const noexcept {
  const double offset = mean_ns() - pivot_ns;
  return std::clamp(squares - static_cast<double>(count) * offset * offset, 0.0, DBL_MAX);
}

double Stats::stddev_ns() const noexcept {
  return count < 2 ? 0 : std::sqrt(central_squares() / static_cast<double>(count - 1));
}

int64_t Stats::percentile_ns(double percent) const noexcept {
  if (count == 0) return 0;
  const double position = std::ceil(percent * static_cast<double>(count) / 100);
  if (position <= 1) return min_ns;
  if (position >= static_cast<double>(count)) return max_ns;
  return std::clamp(histogram.at(static_cast<uint64_t>(position)), min_ns, max_ns);
}

}  // namespace gpt
