#include "core/report/report.hpp"

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/base/failure.hpp"
#include "core/format/text.hpp"

namespace gpt {
namespace {

std::string_view backend_of(std::string_view device) { return device.substr(0, device.find(':')); }

bool ranks_are_distinct(std::span<const Report* const> reports) {
  std::unordered_set<int32_t> seen;
  return std::all_of(reports.begin(), reports.end(), [&](const Report* report) {
    if (report->merged_ranks > 0) return !report->ranks_are_positions;
    return report->rank >= 0 && seen.insert(report->rank).second;
  });
}

void add_rank(Report& merged, const Report& report, int32_t rank) {
  std::vector<Report::Index> ours(report.size(), Report::root);
  // A rank with two devices has two entries that meet in one.
  std::unordered_map<Report::Index, int64_t> totals;
  for (Report::Index index = 1; index < report.size(); ++index) {
    const Report::Entry& entry = report[index];
    ours[index] = merged.child(ours[entry.parent],
                               entry.parent == Report::root ? backend_of(entry.name) : entry.name);
    merged[ours[index]].stats.merge(entry.stats);
    if (report.merged_ranks > 0) {
      RankSpread spread = entry.spread;
      if (merged.ranks_are_positions && spread.slowest >= 0) {
        // Nothing tells at which position a rank of the inner merge stood.
        spread.slowest = report.ranks_are_positions ? spread.slowest + rank : -1;
      }
      merged[ours[index]].spread.merge(spread);
    } else if (entry.stats.count > 0) {
      totals[ours[index]] = saturated_sum(totals[ours[index]], entry.stats.total_ns);
    }
  }
  for (const auto& [index, total_ns] : totals) {
    merged[index].spread.merge({1, rank, total_ns, total_ns});
  }
  merged.merged_ranks += std::max(1, report.merged_ranks);
  merged.open += report.open;
  merged.pending += report.pending;
  merged.steps_dropped += report.steps_dropped;
  if (!report.fault.empty()) merged.fault = report.fault;
  if (merged.step != report.step) merged.step.reset();
}

}  // namespace

void RankSpread::merge(const RankSpread& other) noexcept {
  if (other.ranks == 0) return;
  if (ranks == 0 || other.min_ns < min_ns) min_ns = other.min_ns;
  if (ranks == 0 || other.max_ns > max_ns) {
    max_ns = other.max_ns;
    slowest = other.slowest;
  }
  ranks += other.ranks;
}

Report::Index Report::find_child(size_t hash, Index parent, std::string_view name) const noexcept {
  return children_.find(hash, [&](Index index) {
    return entries_[index].parent == parent && entries_[index].name == name;
  });
}

std::optional<Report::Index> Report::find_child(Index parent, std::string_view name) const {
  const Index found = find_child(ChildIndex<Index>::hash_of(parent, name), parent, name);
  return found == root ? std::nullopt : std::optional(found);
}

Report::Index Report::child(Index parent, std::string_view name) {
  const size_t hash = ChildIndex<Index>::hash_of(parent, name);
  if (const Index found = find_child(hash, parent, name); found != root) return found;
  children_.make_room();
  const Index index = size();
  Entry entry;
  entry.name = name;
  entry.parent = parent;
  entry.device = parent == root ? index : entries_[parent].device;
  entry.depth = entries_[parent].depth + 1;
  entries_.push_back(std::move(entry));
  children_.add(hash, index);
  return index;
}

void Report::absorb(const Report& other, size_t path_limit) {
  std::vector<Index> ours(other.size(), root);
  std::vector<bool> refused(other.size());
  for (Index index = 1; index < other.size(); ++index) {
    const Entry& entry = other[index];
    refused[index] = refused[entry.parent] || (size() > path_limit && entry.parent != root &&
                                               !find_child(ours[entry.parent], entry.name));
    if (refused[index]) {
      entries_[child(ours[entry.device], overflow_name)].stats.dropped[Drop::paths] +=
          entry.stats.count + entry.stats.dropped.total();
    } else {
      ours[index] = child(ours[entry.parent], entry.name);
      entries_[ours[index]].stats.merge(entry.stats);
    }
  }
  if (!other.fault.empty()) fault = other.fault;
}

void Report::derive_self_times() noexcept {
  for (const Entry& entry : entries_) {
    if (entry.depth <= 0) continue;
    Stats& parent = entries_[entry.parent].stats;
    parent.children_ns = saturated_sum(parent.children_ns, entry.stats.total_ns);
  }
}

void Report::finish() {
  std::vector<Index> first_child(size(), root);
  std::vector<Index> next_sibling(size(), root);
  for (Index index = size() - 1; index > root; --index) {
    next_sibling[index] = std::exchange(first_child[entries_[index].parent], index);
  }
  for (Index index = first_child[root]; index != root;) {
    Entry& entry = entries_[index];
    if (entry.parent == root) {
      devices_.push_back(index);
    } else {
      entry.row = static_cast<int64_t>(rows_.size());
      rows_.push_back(index);
      dropped_.merge(entry.stats.dropped);
    }
    if (first_child[index] != root) {
      index = first_child[index];
    } else {
      while (index != root && next_sibling[index] == root) index = entries_[index].parent;
      index = next_sibling[index];
    }
  }
}

const Report::Entry& Report::entry_of_row(size_t index) const {
  if (index >= rows_.size()) {
    fail(GPT_ERROR_INVALID_ARGUMENT, "the report has no row %zu; pass an index below %zu", index,
         rows_.size());
  }
  return entries_[rows_[index]];
}

gpt_report_row Report::row(size_t index) const {
  const Entry& entry = entry_of_row(index);
  const Stats& stats = entry.stats;
  gpt_report_row row{};
  row.name = entry.name.c_str();
  row.device = entries_[entry.device].name.c_str();
  row.parent = entries_[entry.parent].row;
  row.depth = entry.depth;
  row.count = stats.count;
  row.total_ns = stats.total_ns;
  row.self_ns = stats.self_ns();
  row.min_ns = stats.percentile_ns(0);
  row.max_ns = stats.max_ns;
  row.mean_ns = stats.mean_ns();
  row.stddev_ns = stats.stddev_ns();
  row.p50_ns = stats.percentile_ns(50);
  row.p90_ns = stats.percentile_ns(90);
  row.p99_ns = stats.percentile_ns(99);
  row.host_ns = stats.host_ns;
  row.bytes = stats.bytes.amount;
  row.flops = stats.flops.amount;
  row.gb_per_s = stats.bytes.per_ns();
  row.tflop_per_s = stats.flops.per_ns() / 1e3;
  row.dropped = stats.dropped.total();
  std::copy(stats.dropped.by_reason.begin(), stats.dropped.by_reason.end(), row.dropped_by);
  row.ranks = entry.spread.ranks;
  row.slowest_rank = entry.spread.slowest;
  row.rank_min_ns = entry.spread.min_ns;
  row.rank_mean_ns = row.ranks == 0 ? 0 : static_cast<double>(stats.total_ns) / row.ranks;
  row.rank_max_ns = entry.spread.max_ns;
  return row;
}

gpt_report_info Report::info() const noexcept {
  gpt_report_info info{};
  info.rows = rows_.size();
  info.open = open;
  info.pending = pending;
  info.dropped = dropped_.total();
  std::copy(dropped_.by_reason.begin(), dropped_.by_reason.end(), info.dropped_by);
  info.fault = fault.c_str();
  info.host = host.c_str();
  info.rank = rank;
  info.ranks = merged_ranks;
  info.is_step = step.has_value();
  info.step = step.value_or(0);
  info.steps_dropped = steps_dropped;
  return info;
}

int64_t Report::find(const char* device, std::span<const std::string_view> path) const {
  // "cuda" stands for "cuda:0" too, unless a device has that very name.
  const bool is_exact = device && std::ranges::any_of(devices_, [&](Index candidate) {
                          return entries_[candidate].name == device;
                        });
  const Entry* found = nullptr;
  for (const Index candidate : devices_) {
    const std::string& label = entries_[candidate].name;
    if (device && (is_exact ? std::string_view(label) : backend_of(label)) != device) continue;
    std::optional<Index> index = candidate;
    for (const std::string_view name : path) {
      if (index) index = find_child(*index, format::as_text(name));
    }
    if (!index || path.empty()) continue;
    if (found) {
      fail(GPT_ERROR_INVALID_ARGUMENT, "both %s and %s have that path; name the device",
           format::printable(entries_[found->device].name).c_str(),
           format::printable(label).c_str());
    }
    found = &entries_[*index];
  }
  return found ? found->row : -1;
}

Report merge_ranks(std::span<const Report* const> reports) {
  if (reports.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "there is nothing to merge; pass a report");
  int64_t ranks = 0;
  for (const Report* report : reports) ranks += std::max(1, report->merged_ranks);
  if (ranks > INT32_MAX) fail(GPT_ERROR_LIMIT, "there are over 2^31 ranks; merge fewer");

  Report merged;
  merged.ranks_are_positions = !ranks_are_distinct(reports);
  merged.step = reports[0]->step;
  for (const Report* report : reports) {
    add_rank(merged, *report, merged.ranks_are_positions ? merged.merged_ranks : report->rank);
  }
  merged.finish();
  return merged;
}

}  // namespace gpt
