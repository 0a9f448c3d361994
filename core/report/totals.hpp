// The sink behind reports: statistics for each path, since the start or the last reset.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/report/report.hpp"
#include "core/spans/sink.hpp"

namespace gpt {

// Finds the entries of one table's paths in a report, and adds those that it lacks.
class PathEntries {
 public:
  explicit PathEntries(Report& report) : report_(report) {}
  Stats& stats_of(const Path& path) { return report_[entry_of(path)].stats; }
  // Counts spans that there was no memory to count under their own paths.
  void add_lost(const Path& root, uint64_t count);

 private:
  Report::Index entry_of(const Path& path);

  Report& report_;
  // Only parents are asked for twice.
  std::unordered_map<const Path*, Report::Index> parents_;
};

// Each source has its own, under its own lock, so that threads share nothing.
class Totals final : public spans::Sink {
 public:
  void take(std::span<const Span> spans) noexcept override;

  void write_to(Report& report, const Path& root) const;
  void reset() noexcept;

 private:
  struct Row {
    Stats stats;
    const Path* path = nullptr;
  };

  Row& add_row(const Path& path);

  // By a path's index.
  std::vector<std::unique_ptr<Row>> rows_;
  uint64_t lost_ = 0;
};

void name_open_spans(const spans::OpenSpans& open, Report& report);

}  // namespace gpt
