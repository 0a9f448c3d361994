#include "core/regions/family.hpp"

#include <algorithm>
#include <mutex>

namespace gpt::regions {

std::shared_ptr<Family> Family::parent() noexcept {
  const std::lock_guard guard(lock_);
  return parent_;
}

std::shared_ptr<Family> Family::nearest_open(std::shared_ptr<Family> family) noexcept {
  while (family && !family->open_) family = family->parent();
  return family;
}

uint32_t Family::open_depth(std::shared_ptr<Family> family) noexcept {
  uint32_t depth = 0;
  for (; family; family = family->parent()) depth += family->open_ ? 1 : 0;
  return depth;
}

void Family::close() noexcept {
  // Otherwise requests that each name the one before as their parent would form an endless chain.
  std::shared_ptr<Family> open_ancestor = nearest_open(parent());
  const std::lock_guard guard(lock_);
  parent_.swap(open_ancestor);
  open_ = false;
}

void Family::cover(uint64_t begin_ticks, uint64_t end_ticks, int64_t ns) noexcept {
  constexpr size_t most_stretches = 1024;
  const auto share = [](const Stretch& of, uint64_t ticks) {
    return static_cast<int64_t>(static_cast<double>(of.ns) * static_cast<double>(ticks) /
                                static_cast<double>(of.end - of.begin));
  };
  const std::lock_guard guard(lock_);
  if (covered_.size() == most_stretches) coarsen();
  // Children arrive nearly in the order of their ends, so the search starts from the back.
  auto last = covered_.end();
  while (last != covered_.begin() && last[-1].begin >= end_ticks) --last;
  auto first = last;
  while (first != covered_.begin() && first[-1].end > begin_ticks) --first;

  Stretch joined{begin_ticks, end_ticks, ns};
  if (first != last && first->begin < begin_ticks) {
    joined.begin = first->begin;
    joined.ns += share(*first, begin_ticks - first->begin);
  }
  if (first != last && last[-1].end > end_ticks) {
    joined.end = last[-1].end;
    joined.ns += share(last[-1], last[-1].end - end_ticks);
  }
  try {
    covered_.insert(covered_.erase(first, last), joined);
  } catch (const std::bad_alloc&) {
    added_ns_ += joined.ns;
  }
}

// Joins neighbours into stretches of about equal length, at most half as many. The total stays
// exact: only a later child that begins inside a joined stretch has its overlap estimated.
void Family::coarsen() noexcept {
  const uint64_t longest = 4 * (covered_.back().end - covered_.front().begin) / covered_.size() + 4;
  size_t kept = 0;
  for (size_t next = 1; next < covered_.size(); ++next) {
    Stretch& stretch = covered_[kept];
    if (covered_[next].end - stretch.begin > longest) {
      covered_[++kept] = covered_[next];
    } else {
      stretch = {stretch.begin, covered_[next].end, stretch.ns + covered_[next].ns};
    }
  }
  covered_.resize(kept + 1);
}

void Family::add_child(int64_t ns) noexcept {
  const std::lock_guard guard(lock_);
  added_ns_ += ns;
  --expected_;
}

int64_t Family::children_ns() noexcept {
  const std::lock_guard guard(lock_);
  int64_t total_ns = added_ns_;
  for (const Stretch& stretch : covered_) total_ns += stretch.ns;
  return total_ns;
}

}  // namespace gpt::regions
