#include "core/report/totals.hpp"

namespace gpt {

Report::Index PathEntries::entry_of(const Path& path) {
  if (!path.parent) return report_.child(Report::root, path.text);
  Report::Index& parent = parents_[path.parent];
  if (parent == Report::root) {
    const Path* home = path.parent;
    while (const Path* next = home->children_move_to()) home = next;
    parent = entry_of(*home);
  }
  return report_.child(parent, path.text);
}

void PathEntries::add_lost(const Path& root, uint64_t count) {
  if (count == 0) return;
  report_[report_.child(entry_of(root), "(out of memory)")].stats.dropped[Drop::fault] += count;
}

void Totals::take(std::span<const Span> spans) noexcept {
  for (const Span& span : spans) {
    if (span.outcome == Span::Outcome::launched) [[unlikely]]
      continue;
    try {
      Row* row = span.path->index < rows_.size() ? rows_[span.path->index].get() : nullptr;
      if (!row) [[unlikely]]
        row = &add_row(*span.path);
      row->stats.add(span);
    } catch (const std::bad_alloc&) {
      ++lost_;
    }
  }
}

Totals::Row& Totals::add_row(const Path& path) {
  if (path.index >= rows_.size()) rows_.resize(path.index + 1);
  Row& row = *(rows_[path.index] = std::make_unique<Row>());
  row.path = &path;
  return row;
}

void Totals::write_to(Report& report, const Path& root) const {
  PathEntries entries(report);
  // The rows for what is past a limit are first in the table, and last in a report.
  for (const bool past_limit : {false, true}) {
    for (const auto& row : rows_) {
      if (!row || row->stats.empty() || root.table->is_past_limit(*row->path) != past_limit)
        continue;
      entries.stats_of(*row->path).merge(row->stats);
    }
  }
  entries.add_lost(root, lost_);
}

void Totals::reset() noexcept {
  for (const auto& row : rows_) {
    if (row) row->stats = {};
  }
  lost_ = 0;
}

void name_open_spans(const spans::OpenSpans& open, Report& report) {
  report.open += open.count;
  for (const auto& [path, group] : open.by_path) {
    std::vector<std::string_view> names;
    for (const Path* at = path; at->parent; at = at->parent) names.push_back(at->text);
    if (!report.name_open(names, group.count)) return;
  }
}

}  // namespace gpt
