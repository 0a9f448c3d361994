#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gpt::regions {

struct OpenRegion;

// The innermost open region of each task that has given way to another. Tasks come and go, so
// entries are kept for reuse, and steady state allocates nothing.
class TaskStacks {
 public:
  [[nodiscard]] bool empty() const noexcept { return stacks_.empty(); }

  void park(uint64_t task, OpenRegion& innermost) {
    if (spare_.empty()) {
      // Room for every entry, so that `take` cannot fail.
      if (spare_.capacity() <= stacks_.size()) spare_.reserve(2 * stacks_.size() + 1);
      stacks_.emplace(task, &innermost);
      return;
    }
    Stacks::node_type entry = std::move(spare_.back());
    spare_.pop_back();
    entry.key() = task;
    entry.mapped() = &innermost;
    stacks_.insert(std::move(entry));
  }

  // Forgets the task. Null if it is not parked.
  OpenRegion* take(uint64_t task) noexcept {
    Stacks::node_type entry = stacks_.extract(task);
    return entry ? spare_.emplace_back(std::move(entry)).mapped() : nullptr;
  }

  // Null if the task is not parked.
  [[nodiscard]] OpenRegion* find(uint64_t task) const noexcept {
    const auto found = stacks_.find(task);
    return found == stacks_.end() ? nullptr : found->second;
  }

  // For a task that is parked.
  OpenRegion*& innermost(uint64_t task) noexcept { return stacks_.find(task)->second; }

 private:
  using Stacks = std::unordered_map<uint64_t, OpenRegion*>;

  Stacks stacks_;
  std::vector<Stacks::node_type> spare_;
};

}  // namespace gpt::regions
