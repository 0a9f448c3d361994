#include "core/trace/track.hpp"

#include <algorithm>

#include "gputimer.h"

namespace gpt::trace {

bool Track::fit(Interval& span, int64_t error_ns, int64_t queued_ns, uint64_t parent) {
  Interval fitted = span;
  int64_t widest_error_ns = error_ns;
  size_t earlier = runs_.size();
  for (; earlier > 0 && runs_[earlier - 1].queued_ns >= queued_ns; --earlier) {
    const Run& children = runs_[earlier - 1];
    fitted.begin_ns = std::min(fitted.begin_ns, children.span.begin_ns);
    fitted.end_ns = std::max(fitted.end_ns, children.span.end_ns);
    widest_error_ns = std::max(widest_error_ns, children.error_ns);
  }
  if (earlier > 0) {
    const Run& before = runs_[earlier - 1];
    fitted.begin_ns = std::max(fitted.begin_ns, before.span.end_ns);
    fitted.end_ns = std::max(fitted.end_ns, fitted.begin_ns);
    widest_error_ns = std::max(widest_error_ns, before.error_ns);
  }
  const int64_t moved_ns =
      std::max(std::abs(fitted.begin_ns - span.begin_ns), fitted.end_ns - span.end_ns);
  if (moved_ns > error_ns + widest_error_ns) return false;

  span = fitted;
  runs_.resize(earlier);
  if (!runs_.empty() && runs_.back().parent == parent) {
    runs_.back().span.end_ns = span.end_ns;
    runs_.back().error_ns = std::max(runs_.back().error_ns, error_ns + moved_ns);
  } else {
    // Runs pile up where their parents are on other streams.
    if (runs_.size() == 2 * GPT_MAX_DEPTH)
      runs_.erase(runs_.begin(), runs_.begin() + GPT_MAX_DEPTH);
    runs_.push_back({span, error_ns + moved_ns, queued_ns, parent});
  }
  return true;
}

}  // namespace gpt::trace
