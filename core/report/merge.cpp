#include "core/report/merge.hpp"

#include <unordered_map>
#include <unordered_set>

#include "core/base/failure.hpp"

namespace gpt {
namespace {

bool ranks_are_distinct(std::span<const Report* const> reports) {
  std::unordered_set<int32_t> seen;
  return std::all_of(reports.begin(), reports.end(), [&](const Report* report) {
    if (report->merged_ranks > 0) return !report->ranks_are_positions;
    return report->provenance.job.rank >= 0 && seen.insert(report->provenance.job.rank).second;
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
  for (const auto& [path, count] : report.open_paths) merged.name_open(path, count);
  merged.pending += report.pending;
  merged.steps_dropped += report.steps_dropped;
  if (!report.fault.empty()) merged.fault = report.fault;
  if (merged.step != report.step) merged.step.reset();
}

}  // namespace

Report merge_ranks(std::span<const Report* const> reports, bool any_job) {
  if (reports.empty()) fail(GPT_ERROR_INVALID_ARGUMENT, "there is nothing to merge; pass a report");
  int64_t ranks = 0;
  for (const Report* report : reports) ranks += std::max(1, report->merged_ranks);
  if (ranks > INT32_MAX) fail(GPT_ERROR_LIMIT, "there are over 2^31 ranks; merge fewer");

  std::vector<const Provenance*> provenances;
  provenances.reserve(reports.size());
  for (const Report* report : reports) provenances.push_back(&report->provenance);

  Report merged;
  merged.provenance = merge_provenance(provenances, any_job);
  merged.ranks_are_positions = !ranks_are_distinct(reports);
  merged.step = reports[0]->step;
  for (const Report* report : reports) {
    add_rank(merged, *report,
             merged.ranks_are_positions ? merged.merged_ranks : report->provenance.job.rank);
  }
  merged.finish();
  return merged;
}

}  // namespace gpt
