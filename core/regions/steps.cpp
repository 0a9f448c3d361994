#include "core/regions/steps.hpp"

namespace gpt::regions {

void Step::write_to(Report& report, const Path& root) {
  const std::lock_guard guard(lock_);
  PathEntries entries(report);
  for (const auto& [path, stats] : rows_) entries.stats_of(*path).merge(stats);
  if (lost_ != 0) {
    const Report::Index device = report.child(Report::root, root.name);
    report[report.child(device, "(out of memory)")].stats.dropped[Drop::fault] += lost_;
  }
  report.derive_self_times();
  report.step = number_;
}

void StepQueue::begin(int64_t number) {
  current_ = steps_.emplace_back(std::make_shared<Step>(number, rows_kept_));
  while (rows_kept_ > GPT_MAX_STEP_ROWS && has_ended_steps()) {
    // A step that the device still holds frees nothing yet, and is no reason to drop the rest.
    const bool frees_rows = oldest_is_finished();
    steps_.pop_front();
    ++dropped_;
    if (!frees_rows) break;
  }
}

void StepQueue::take_oldest(Report& report, const Path& root) {
  steps_.front()->write_to(report, root);
  report.finish();
  report.steps_dropped = std::exchange(dropped_, 0);
  steps_.pop_front();
}

}  // namespace gpt::regions
