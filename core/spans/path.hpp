// The paths that one timer has seen, shared by all of its threads.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string>

#include "core/base/child_index.hpp"
#include "core/base/spin_lock.hpp"

namespace gpt {

// Where the regions go that came after GPT_MAX_PATHS others, and those that are nested too far.
inline constexpr std::string_view too_many_paths = "(too many paths)";
inline constexpr std::string_view too_deep = "(too deep, or too many open)";

class PathTable;

// It lives as long as its table.
struct Path {
  // Its place in the table: parents come first.
  uint32_t index = 0;
  uint32_t depth = 0;
  // Null for the root, whose name is the device's.
  const Path* parent = nullptr;
  const PathTable* table = nullptr;
  // Unique in the process.
  uint64_t serial = 0;
  // As the user gave it, and as valid text.
  std::string name;
  std::string text;

  // A region that outlives its parent is counted at another path, but what had ended inside it has
  // been counted under this one. So children are shown wherever most regions from here went.
  mutable std::atomic<const Path*> moved_to{nullptr};
  mutable std::atomic<uint64_t> moves{0};
  // At least half of those that were counted here.
  mutable std::atomic<uint64_t> stays{0};

  void note_move(const Path& to) const noexcept {
    if (to.depth >= depth) return;
    moved_to = &to;
    ++moves;
  }
  // Null if its children stay.
  [[nodiscard]] const Path* children_move_to() const noexcept {
    const Path* const to = moved_to.load(std::memory_order_relaxed);
    return to && moves > stays ? to : nullptr;
  }
};

class PathTable : public std::enable_shared_from_this<PathTable> {
 public:
  PathTable(std::string_view device, uint64_t timer_id);

  [[nodiscard]] uint64_t timer_id() const noexcept { return timer_id_; }
  [[nodiscard]] const Path& root() const noexcept { return *root_; }
  // The two paths at which nothing is measured.
  [[nodiscard]] const Path& overflow() const noexcept { return *overflow_; }
  [[nodiscard]] const Path& overnested() const noexcept { return *overnested_; }
  [[nodiscard]] bool is_past_limit(const Path& path) const noexcept {
    return &path == overflow_ || &path == overnested_;
  }

  // Finds or adds a path. Past a limit, it gives one of those two.
  const Path& child(const Path& parent, std::string_view name);

 private:
  const Path& add(const Path* parent, std::string_view name);

  const uint64_t timer_id_;
  SpinLock lock_;
  std::deque<Path> paths_;
  ChildIndex<const Path*> children_;
  const Path* root_;
  const Path* overflow_;
  const Path* overnested_;
};

}  // namespace gpt
