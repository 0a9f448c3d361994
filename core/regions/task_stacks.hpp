#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gpt::regions {

struct OpenRegion;

// The innermost open region of each task that has one. A task comes and goes with its outermost
// region, so entries are kept for reuse, and steady state allocates nothing.
class TaskStacks {
 public:
  [[nodiscard]] const OpenRegion* find(uint64_t task) const noexcept {
    const auto found = stacks_.find(task);
    return found == stacks_.end() ? nullptr : found->second;
  }

  void add(uint64_t task) {
    if (spare_.empty()) {
      // Room for every entry, so that `remove` cannot fail.
      if (spare_.capacity() <= stacks_.size()) spare_.reserve(2 * stacks_.size() + 1);
      stacks_.emplace(task, nullptr);
      return;
    }
    Stacks::node_type entry = std::move(spare_.back());
    spare_.pop_back();
    entry.key() = task;
    stacks_.insert(std::move(entry));
  }

  // These two are for a task that has been added. It is removed once its stack is empty.
  OpenRegion*& innermost(uint64_t task) noexcept { return stacks_.find(task)->second; }
  void remove(uint64_t task) noexcept { spare_.push_back(stacks_.extract(task)); }

 private:
  using Stacks = std::unordered_map<uint64_t, OpenRegion*>;

  Stacks stacks_;
  std::vector<Stacks::node_type> spare_;
};

}  // namespace gpt::regions
