#include "core/device/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "core/device/device.hpp"
#include "core/device/stamps.hpp"

namespace gpt {
namespace {

constexpr int64_t first_budget_ns = 20'000'000;
constexpr int64_t later_budget_ns = 200'000;

}  // namespace

bool Timeline::start() {
  if (device_.traits().anchoring == backend::Anchoring::none) return false;
  const std::lock_guard guard(mutex_);
  try {
    refresh(first_budget_ns);
    while (!anchors_[0].mark && device_.module().move_anchors().status == GPT_OK) {
      candidate_pending_ = false;
      refresh(first_budget_ns);
    }
    // Where the probe has already waited for a busy device, the first anchor may too.
    if (!anchors_[0].mark && device_.traits().distrusted) {
      device_.wait(*candidate_, -1);
      collect_candidate(0);
    }
  } catch (const Failure&) {
    // Intervals need no anchor. The first timestamp tries again, and reports what goes wrong.
    refreshed_ns_ = 0;
  }
  return anchors_[0].mark != nullptr;
}

std::optional<Timestamp> Timeline::locate(Mark& mark) {
  const backend::Traits& traits = device_.traits();
  if (traits.anchoring == backend::Anchoring::none) {
    fail(GPT_ERROR_UNSUPPORTED,
         "the clock of %s cannot be related to the host's; use intervals, or see docs/backends.md "
         "for what timestamps need",
         traits.name);
  }
  if (!device_.poll(mark)) return std::nullopt;

  const std::unique_lock guard = lock_unless_stuck();
  if (!guard) return std::nullopt;
  if (mark.timestamp) return mark.timestamp;
  if (!anchors_[0].mark || os::now_ns() - refreshed_ns_ > anchor_lifetime_ns) {
    refresh(later_budget_ns);
  }
  if (!anchors_[0].mark) return std::nullopt;

  std::optional<Timestamp> found = measure_from(anchors_[0], mark);
  if (!found) return std::nullopt;
  const auto error_from = [at_ns = found->ns](const Anchor& anchor) {
    return anchor.mark ? anchor.host.shifted(at_ns - anchor.host.ns).error_ns : INT64_MAX;
  };
  const Anchor& nearest = *std::min_element(anchors_.begin(), anchors_.end(),
                                            [&](const Anchor& left, const Anchor& right) {
                                              return error_from(left) < error_from(right);
                                            });
  if (&nearest != anchors_.data()) found = measure_from(nearest, mark);
  return mark.timestamp = found;
}

std::unique_lock<std::mutex> Timeline::lock_unless_stuck() {
  constexpr int64_t longest_hold_ns = 50'000'000;
  std::unique_lock guard(mutex_, std::try_to_lock);
  for (int64_t began_ns = 0; !guard; guard.try_lock()) {
    // The holder may not have noted its time yet, so a new wait gets a moment anyway.
    const int64_t now_ns = os::now_ns();
    if (began_ns == 0) began_ns = now_ns;
    if (now_ns - locked_ns_ > longest_hold_ns && now_ns - began_ns > longest_hold_ns / 1000)
      return guard;
    std::this_thread::yield();
  }
  locked_ns_ = os::now_ns();
  return guard;
}

std::optional<Timestamp> Timeline::measure_from(const Anchor& anchor, Mark& mark) {
  const std::optional<int64_t> offset_ns = device_.rough_elapsed_ns(*anchor.mark, mark);
  if (!offset_ns) return std::nullopt;
  Timestamp found = anchor.host.shifted(*offset_ns);
  found.error_ns += static_cast<int64_t>(std::ceil(
      std::max(step_ns(device_.traits(), mark), step_ns(device_.traits(), *anchor.mark))));
  return found;
}

// The first try often wakes the driver and has a wide bracket, so there are a few.
void Timeline::refresh(int64_t budget_ns) {
  constexpr int tries = 3;
  refreshed_ns_ = os::now_ns();
  // A candidate that is still pending shows a busy device: spend no time on it.
  if (candidate_pending_ && !collect_candidate(0)) return;
  const int64_t deadline_ns = refreshed_ns_ + budget_ns;
  for (int attempt = 0; attempt < tries; ++attempt) {
    place_candidate();
    if (!collect_candidate(deadline_ns)) return;
  }
}

void Timeline::place_candidate() {
  if (!candidate_) candidate_ = &device_.take_mark();
  before_placing_ns_ = os::now_ns();
  device_.place_anchor(*candidate_);
  after_placing_ns_ = os::now_ns();
}

bool Timeline::collect_candidate(int64_t deadline_ns) {
  const bool bracket_closed = device_.traits().anchoring == backend::Anchoring::during_call;
  candidate_pending_ = false;
  while (!device_.poll(*candidate_)) {
    const int64_t left_ns = deadline_ns - os::now_ns();
    if (left_ns <= 0) {
      candidate_pending_ = true;
      return false;
    }
    // An open bracket widens with every pause, so it gets none.
    if (bracket_closed) device_.wait(*candidate_, left_ns);
  }
  const bool stamped_in_call =
      device_.module().anchoring_of(candidate_->native) == backend::Anchoring::during_call;
  const Timestamp host =
      Timestamp::between(before_placing_ns_, stamped_in_call ? after_placing_ns_ : os::now_ns());

  Anchor& newest = anchors_[0];
  if (newest.mark) {
    const int64_t age_ns = host.ns - newest.host.ns;
    if (newest.host.shifted(age_ns).error_ns <= host.error_ns) return true;
    // A better try of the same refresh replaces the earlier one, and keeps the history long.
    if (age_ns > anchor_lifetime_ns / 2)
      std::rotate(anchors_.begin(), anchors_.end() - 1, anchors_.end());
  }
  std::swap(newest.mark, candidate_);
  newest.host = host;
  return true;
}

}  // namespace gpt
