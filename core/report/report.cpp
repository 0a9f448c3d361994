#include "core/report/report.hpp"

#include <utility>

#include "core/base/failure.hpp"
#include "core/format/text.hpp"

namespace gpt {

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
      entries_[child(ours[entry.device], too_many_paths)].stats.dropped[Drop::paths] +=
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

void Report::sign(uint64_t timer_id, int64_t from_ns, int64_t to_ns) {
  const io::ThisProcess& process = io::this_process();
  host = process.host;
  provenance.job = io::job();
  provenance.origins = {
      {process_key(process.clock, process.name), timer_id, from_ns, to_ns, provenance.job.rank}};
}

bool Report::name_open(std::span<const std::string_view> names, uint64_t count) {
  constexpr size_t most_names = 8;
  std::string path = names.size() > most_names ? "..." : "";
  for (size_t level = std::min(names.size(), most_names); level-- > 0;) {
    path.append(path.empty() ? "" : "/").append(names[level]);
  }
  return name_open(path, count);
}

bool Report::name_open(const std::string& path, uint64_t count) {
  for (auto& [known, total] : open_paths) {
    if (known != path) continue;
    total += count;
    return true;
  }
  if (open_paths.size() >= most_open_paths) return false;
  open_paths.emplace_back(path, count);
  return true;
}

void Report::finish() {
  for (const auto& [path, count] : open_paths) {
    // One that is open inside it has named it already.
    const auto is_inside = [prefix = path + "/"](const auto& other) {
      return other.first.starts_with(prefix);
    };
    if (std::ranges::any_of(open_paths, is_inside)) continue;
    open_names_.append(open_names_.empty() ? "" : ", ").append(path);
    if (count > 1) open_names_.append(" (").append(std::to_string(count)).append(" times)");
  }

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
  row.replayed = stats.replayed;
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
  info.rank = provenance.job.rank;
  info.ranks = merged_ranks;
  info.is_step = step.has_value();
  info.step = step.value_or(0);
  info.steps_dropped = steps_dropped;
  info.open_names = open_names_.c_str();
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

}  // namespace gpt
