#include "core/regions/replays.hpp"

#include "core/format/text.hpp"
#include "core/points/cpu_clock.hpp"

namespace gpt::regions {
namespace {

constexpr size_t most_labels = 4 * backend::StampRing::counters;

}  // namespace

std::shared_ptr<Timer> Replays::timer() noexcept {
  const std::lock_guard guard(lock);
  return timer_;
}

Replays::SiteKey Replays::next_key(uint64_t capture, const Path& path) {
  auto known = std::ranges::find(captures_, capture, &Capture::id);
  if (known == captures_.end()) {
    known = captures_.begin() + next_turn_++ % captures_.size();
    *known = {capture, {}};
  }
  return {path.index, static_cast<uint32_t>(known - captures_.begin()), known->uses[path.index]++};
}

uint32_t Replays::add_site(ReplayLog& log, uint32_t name) {
  const uint32_t site = log.add_site(*this, name);
  in_use_ = true;
  if (timer()) return site;
  // Another thread has closed it, maybe before the log knew of it.
  log.forget(*this);
  fail_handle(paths_->timer_id(), Timer::noun, true);
}

uint32_t Replays::stamp_begin(const backend::Stream& stream, uint64_t capture, const Path& path) {
  std::unique_lock guard(lock);
  const std::shared_ptr<Timer> timer = timer_;
  if (!timer) fail_handle(paths_->timer_id(), Timer::noun, true);
  ReplayLog& log = timer->device->replay_log();
  const SiteKey key = next_key(capture, path);
  const auto known = sites_.find(key);
  uint32_t site = known != sites_.end() ? known->second : 0;
  if (site == 0) {
    if (names_.size() <= path.index) names_.resize(path.index + 1);
    names_[path.index] = &path;
    guard.unlock();
    site = add_site(log, path.index);
    guard.lock();
    sites_.emplace(key, site);
  }
  guard.unlock();
  log.stamp_begin(stream, site);
  return site;
}

void Replays::stamp_end(const backend::Stream& stream, uint32_t site, uint32_t parent_site,
                        const Span& span) {
  std::unique_lock guard(lock);
  const std::shared_ptr<Timer> timer = timer_;
  if (!timer) fail_handle(paths_->timer_id(), Timer::noun, true);
  const auto [bytes, flops] = span.work;
  const LabelKey key{span.path->serial,
                     span.first_path ? span.first_path->serial : 0,
                     parent_site,
                     bytes,
                     flops,
                     site};
  auto known = label_numbers_.find(key);
  if (known == label_numbers_.end()) {
    if (labels_.size() >= most_labels) {
      fail(GPT_ERROR_CAPTURING, "too many different regions have been captured with this timer");
    }
    labels_.push_back({span.path, span.first_path, parent_site, span.stream, bytes, flops});
    known = label_numbers_.emplace(key, labels_.size() - 1).first;
  }
  const uint32_t label = known->second;
  guard.unlock();
  timer->device->replay_log().stamp_end(stream, site, label);
}

void Replays::spoil(uint32_t site) noexcept {
  const std::lock_guard guard(lock);
  std::erase_if(sites_, [&](const auto& entry) { return entry.second == site; });
}

void Replays::drop(Span span, Drop reason) noexcept {
  span.drop(reason);
  const std::lock_guard guard(lock);
  span.step = step_.get();
  spans::deliver(*sink_, {&span, 1});
}

// The host is not told of launches, so only the stream's own order can say which replays came
// before a step. Gives whether a stamp was queued.
bool Replays::stamp_boundary(Timer& timer, MarkRef& mark) noexcept {
  if (timer.device->traits().has_command_buffers()) return false;
  bool is_stamped = false;
  try {
    ReplayLog& log = timer.device->replay_log();
    std::unique_lock guard(lock);
    uint32_t site = boundary_site_;
    guard.unlock();
    // This is refused on a stream that is being captured, which the stamp would not be.
    mark = MarkRef(timer.device);
    timer.device->place(*mark, *timer.stream);
    if (site == 0) {
      site = add_site(log, ReplayLog::boundary);
      guard.lock();
      site = boundary_site_ = boundary_site_ != 0 ? boundary_site_ : site;
      guard.unlock();
    }
    log.stamp_end(*timer.stream, site, 0);
    is_stamped = true;
    timer.device->place(*mark, *timer.stream);
  } catch (const std::exception&) {
    mark = {};
  }
  return is_stamped;
}

void Replays::set_step(std::shared_ptr<Step> step) noexcept {
  MarkRef mark;
  const std::shared_ptr<Timer> in_use = in_use_ ? timer() : nullptr;
  harvest();
  const bool is_stamped = in_use && stamp_boundary(*in_use, mark);
  const std::lock_guard guard(lock);
  if (!timer_) return;
  try {
    // Another thread's reading may have met the stamp already.
    if (is_stamped && ++boundaries_ != passed_) stretches_.push_back({step_, boundaries_});
  } catch (const std::bad_alloc&) {
    // The step's last replays then count in the next.
  }
  step_ = std::move(step);
  if (mark) std::swap(awaited_, mark);
}

// A stream that the program made may have been destroyed since its last region, so only a default
// stream can be asked for what it has queued.
void Replays::await_queued(Timer& timer, Outstanding& outstanding) {
  Device& device = *timer.device;
  if (device.traits().has_command_buffers()) return;
  MarkRef mark;
  std::unique_lock guard(lock);
  const bool is_new = awaited_for_ticks_ < outstanding.until_ticks;
  if (is_new) awaited_for_ticks_ = outstanding.until_ticks;
  guard.unlock();
  if (is_new && (!timer.stream->handle || timer.stream->per_thread)) {
    try {
      MarkRef placed(timer.device);
      device.place(*placed, *timer.stream);
      guard.lock();
      if (timer_) std::swap(awaited_, placed);
      guard.unlock();
    } catch (const Failure&) {
      // The stream is being captured, or the reading that follows meets the same failure.
    }
  }
  guard.lock();
  mark = awaited_;
  guard.unlock();
  if (mark && !device.poll(*mark)) outstanding.marks.push_back({mark, os::now_ns()});
}

void Replays::harvest(Outstanding* outstanding) noexcept {
  const std::shared_ptr<Timer> in_use = in_use_ ? timer() : nullptr;
  if (!in_use || !in_use->device->usable()) return;
  try {
    if (outstanding) await_queued(*in_use, *outstanding);
    in_use->device->replay_log().read(spans::is_needed(spans::Need::timeline));
  } catch (const std::exception& failure) {
    const auto* known = dynamic_cast<const Failure*>(&failure);
    const std::lock_guard guard(lock);
    // The steps that wait for a lost device would never be finished.
    if (known && known->status() == GPT_ERROR_DEVICE_LOST) stretches_.clear();
    try {
      fault = format::as_text(failure.what());
    } catch (const std::bad_alloc&) {
      fault.clear();
    }
  }
}

void Replays::close() noexcept {
  harvest();
  abandon();
}

void Replays::abandon() noexcept {
  std::shared_ptr<Timer> timer;
  MarkRef mark;
  {
    const std::lock_guard guard(lock);
    timer = std::move(timer_);
    mark = std::move(awaited_);
    stretches_.clear();
    step_ = nullptr;
  }
  // Where the device is not usable, nothing reads its log again, and a fork may have left it
  // locked.
  if (timer && in_use_ && timer->device->usable()) timer->device->replay_log().forget(*this);
}

void Replays::hold() noexcept {
  lock.lock();
  read_ticks_ = cpu_clock.read();
}

void Replays::flush() noexcept {
  deliver_batch();
  lock.unlock();
}

void Replays::deliver_batch() noexcept {
  if (batched_ != 0) spans::deliver(*sink_, std::span(batch_).first(std::exchange(batched_, 0)));
}

Span& Replays::next_span(const Path& path) noexcept {
  if (batched_ == batch_.size()) deliver_batch();
  Span& span = batch_[batched_++];
  span.path = &path;
  span.host_begin = span.host_end = read_ticks_;
  span.step = stretches_.empty() ? step_.get() : stretches_.front().step.get();
  span.replayed = true;
  return span;
}

void Replays::take(const ReplayLog::Run& run) noexcept {
  const Label& label = labels_[run.label];
  Span& span = next_span(*label.path);
  span.outcome = Span::Outcome::measured;
  span.repeats = 1;
  span.ns = run.ns;
  span.children_ns = run.children_ns;
  span.work = {label.bytes, label.flops};
  span.first_path = label.first_path;
  span.id = run.site;
  span.parent_id = label.parent_site;
  span.stream = label.stream;
  span.device_begin = run.begin;
}

void Replays::miss(uint32_t name, ReplayLog::Miss why, uint32_t count) noexcept {
  using Miss = ReplayLog::Miss;
  Span& span = next_span(*names_[name]);
  span.first_path = nullptr;
  span.repeats = count;
  span.drop(why == Miss::overwritten  ? Drop::backlog
            : why == Miss::overlapped ? Drop::capture
                                      : Drop::reversed);
}

void Replays::pass(uint32_t boundaries) noexcept {
  deliver_batch();
  passed_ = boundaries;
  while (!stretches_.empty() && static_cast<int32_t>(boundaries - stretches_.front().boundary) >= 0)
    stretches_.pop_front();
}

uint32_t Replays::parent_of(uint32_t label) const noexcept { return labels_[label].parent_site; }

}  // namespace gpt::regions
