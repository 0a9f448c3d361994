// The paths that one timer has seen, shared by all of its threads.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "core/base/spin_lock.hpp"
#include "core/report/report.hpp"

namespace gpt::regions {

// It never changes, and lives as long as its table.
struct Path {
  // Null for the root, whose name is the device's.
  const Path* parent = nullptr;
  // As the user gave it, and as valid text.
  std::string name;
  std::string text;
  // Its place in the table: parents come first.
  uint32_t index = 0;
  uint32_t depth = 0;
  // Unique in the process.
  uint64_t serial = 0;
};

class PathTable {
 public:
  explicit PathTable(std::string_view device);

  [[nodiscard]] const Path& root() const noexcept { return *root_; }
  [[nodiscard]] const Path& overflow() const noexcept { return *overflow_; }

  // Finds or adds a path. Once the table is full, a new one is the overflow path.
  const Path& child(const Path& parent, std::string_view name);

 private:
  const Path& add(const Path* parent, std::string_view name);

  SpinLock lock_;
  std::deque<Path> paths_;
  ChildIndex<const Path*> children_;
  const Path* root_;
  const Path* overflow_;
};

// Finds the entries of one table's paths in a report, and adds those that it lacks.
class PathEntries {
 public:
  explicit PathEntries(Report& report) : report_(report) {}
  Stats& stats_of(const Path& path) { return report_[entry_of(path)].stats; }

 private:
  Report::Index entry_of(const Path& path);

  Report& report_;
  // Only parents are asked for twice.
  std::unordered_map<const Path*, Report::Index> parents_;
};

}  // namespace gpt::regions
