// A report: a tree of paths for each device, with their statistics.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/child_index.hpp"
#include "core/report/origins.hpp"
#include "core/report/stats.hpp"

namespace gpt {

// "cuda" for "cuda:0".
inline std::string_view backend_of(std::string_view device) {
  return device.substr(0, device.find(':'));
}

// How a path's total is spread over the ranks that measured it.
struct RankSpread {
  int32_t ranks = 0;
  int32_t slowest = -1;
  int64_t min_ns = 0;
  int64_t max_ns = 0;

  void merge(const RankSpread& other) noexcept;
};

class Report {
 public:
  // Entry 0 is the root, its children are devices, and theirs are the outermost regions.
  using Index = uint32_t;
  static constexpr Index root = 0;
  static constexpr size_t most_open_paths = 32;

  struct Entry {
    std::string name;
    Index parent = root;
    Index device = root;
    int32_t depth = -2;
    Stats stats;
    RankSpread spread;
    // Set by `finish`; -1 for the root and the devices.
    int64_t row = -1;
  };

  Report() { entries_.emplace_back(); }
  Report(Report&&) = default;
  Report& operator=(Report&&) = default;

  // Finds or adds an entry. The name is valid text.
  Index child(Index parent, std::string_view name);
  [[nodiscard]] std::optional<Index> find_child(Index parent, std::string_view name) const;
  Entry& operator[](Index index) noexcept { return entries_[index]; }
  const Entry& operator[](Index index) const noexcept { return entries_[index]; }
  // Parents come before their children.
  [[nodiscard]] Index size() const noexcept { return static_cast<Index>(entries_.size()); }

  // Adds another report of this process. Paths that would be past `path_limit` count as dropped.
  void absorb(const Report& other, size_t path_limit = SIZE_MAX);
  // For sources that know only totals: takes each entry's children from the tree.
  void derive_self_times() noexcept;
  // Says that this process measured it, in that time and on that timer, or with 0 on all.
  void sign(uint64_t timer_id, int64_t from_ns, int64_t to_ns);
  // Names an open path by its names from the innermost out. False once no more are wanted.
  bool name_open(std::span<const std::string_view> names, uint64_t count);
  bool name_open(const std::string& path, uint64_t count);
  // Puts the rows in order. What follows needs it.
  void finish();

  [[nodiscard]] const std::vector<Index>& rows() const noexcept { return rows_; }
  [[nodiscard]] gpt_report_row row(size_t index) const;
  [[nodiscard]] const Entry& entry_of_row(size_t index) const;
  [[nodiscard]] gpt_report_info info() const noexcept;
  // The row of a path of raw names, or -1. Without a device, the path must be on just one.
  [[nodiscard]] int64_t find(const char* device, std::span<const std::string_view> path) const;

  uint64_t open = 0;
  // The deepest of their paths, such as "step/solve", and how many are open at each.
  std::vector<std::pair<std::string, uint64_t>> open_paths;
  uint64_t pending = 0;
  std::string fault;
  std::string host;
  Provenance provenance;
  int32_t merged_ranks = 0;
  // The merged reports had no ranks of their own, so a later merge must number them on.
  bool ranks_are_positions = false;
  std::optional<int64_t> step;
  uint64_t steps_dropped = 0;

 private:
  [[nodiscard]] Index find_child(size_t hash, Index parent, std::string_view name) const noexcept;

  // A deque, so that a reference to an entry outlasts the adding of another.
  std::deque<Entry> entries_;
  ChildIndex<Index> children_;
  std::vector<Index> devices_;
  std::vector<Index> rows_;
  DropCounts dropped_;
  std::string open_names_;
};

}  // namespace gpt
