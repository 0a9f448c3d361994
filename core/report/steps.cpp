#include "core/report/steps.hpp"

namespace gpt {
namespace {

class StepSink final : public spans::Sink {
 public:
  void take(std::span<const Span> spans) noexcept override {
    while (!spans.empty()) {
      Step* const step = spans.front().step;
      size_t count = 1;
      while (count < spans.size() && spans[count].step == step) ++count;
      if (step) step->add(spans.first(count));
      spans = spans.subspan(count);
    }
  }
};

constinit StepSink sink;

}  // namespace

void Step::add(std::span<const Span> spans) noexcept {
  const std::lock_guard guard(lock_);
  for (const Span& span : spans) {
    if (span.outcome == Span::Outcome::launched) continue;
    try {
      const auto [row, added] = rows_.try_emplace(span.path);
      if (added) ++rows_kept_;
      row->second.add(span);
    } catch (const std::bad_alloc&) {
      ++lost_;
    }
  }
}

void Step::write_to(Report& report, const Path& root) {
  const std::lock_guard guard(lock_);
  PathEntries entries(report);
  for (const auto& [path, stats] : rows_) entries.stats_of(*path).merge(stats);
  entries.add_lost(root, lost_);
  report.sign(root.table->timer_id(), began_ns_, ended_ns_);
  report.step = number_;
}

void StepQueue::begin(int64_t number) {
  spans::subscribe(sink);
  const int64_t now_ns = os::now_ns();
  steps_.push_back(std::make_shared<Step>(number, now_ns, rows_kept_));
  end(now_ns);
  current_ = steps_.back();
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

}  // namespace gpt
