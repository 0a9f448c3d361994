#include "core/regions/timer_regions.hpp"

namespace gpt::regions {
namespace {

constinit SpinLock pool_lock;
constinit Recorder* first_unused = nullptr;

Recorder& take_recorder() {
  {
    const std::lock_guard guard(pool_lock);
    // A forked child leaves its parent's alone: their regions are told apart by generation.
    if (first_unused && first_unused->generation == process::generation()) {
      return *std::exchange(first_unused, first_unused->next_unused);
    }
  }
  return *new Recorder;
}

void give_back(Recorder* recorder) noexcept {
  const std::lock_guard guard(pool_lock);
  recorder->next_unused = std::exchange(first_unused, recorder);
}

}  // namespace

TimerRegions::TimerRegions(uint64_t timer_id, std::shared_ptr<Timer> timer)
    : paths_(std::make_shared<PathTable>(timer->device ? timer->device->label() : "cpu", timer_id)),
      is_on_device_(timer->device != nullptr),
      has_command_buffers_(timer->device && timer->device->traits().has_command_buffers()),
      replayed_totals_(timer->device ? std::make_shared<Totals>() : nullptr),
      replays_(timer->device ? std::make_shared<Replays>(timer, replayed_totals_, paths_)
                             : nullptr),
      timer_(std::move(timer)) {}

TimerRegions::~TimerRegions() {
  for_each_recorder([](Member& member) { member.recorder->release(); });
  for (const Member& member : members_) give_back(member.recorder);
}

// Needs the lock, and takes each recorder's.
template <class Visit>
void TimerRegions::for_each_recorder(Visit visit) {
  for (Member& member : members_) {
    const std::lock_guard guard(member.recorder->lock);
    visit(member);
  }
}

// Holds no lock during a visit.
template <class Visit>
void TimerRegions::for_each_unlocked(Visit visit) {
  for (size_t index = 0;; ++index) {
    std::unique_lock guard(lock_);
    if (index == members_.size()) return;
    const Member& member = members_[index];
    guard.unlock();
    visit(member);
  }
}

Recorder::Mode TimerRegions::mode() const noexcept {
  if (!timer_ || !timer_->regions_enabled) return Recorder::Mode::off;
  return !timer_->device && cpu_clock.uses_counter() ? Recorder::Mode::counter
                                                     : Recorder::Mode::general;
}

// A thread of 0 means tasks.
Recorder& TimerRegions::add_recorder(uint32_t thread) {
  if (!timer_) fail_handle(paths_->timer_id(), Timer::noun, true);
  std::unique_ptr<Recorder, decltype(&give_back)> recorder(&take_recorder(), give_back);
  const auto totals = std::make_shared<Totals>();
  const auto backlog =
      timer_->device ? std::make_shared<Backlog>(recorder->lock, totals, paths_) : nullptr;
  std::unique_ptr<Recorder::Contents> contents(new Recorder::Contents{
      Tree(paths_), totals, timer_, backlog, replays_, steps_.current(), thread == 0, {}});
  members_.push_back({recorder.get(), totals, backlog});
  const std::lock_guard guard(recorder->lock);
  recorder->mode = mode();
  recorder->serve(paths_->timer_id(), std::move(contents));
  recorder->thread = thread;
  return *recorder.release();
}

Recorder& TimerRegions::recorder_for_thread(uint32_t thread) {
  const std::lock_guard guard(lock_);
  for (const Member& member : members_) {
    Recorder& recorder = *member.recorder;
    if (!recorder.vacant.exchange(false)) continue;
    const std::lock_guard recorders_guard(recorder.lock);
    recorder.thread = thread;
    return recorder;
  }
  return add_recorder(thread);
}

Recorder& TimerRegions::recorder_for_tasks(size_t group) {
  const std::lock_guard guard(lock_);
  Recorder*& shared = task_recorders_[group];
  if (!shared) shared = &add_recorder(0);
  return *shared;
}

void TimerRegions::set_enabled(bool enabled) noexcept {
  const std::lock_guard guard(lock_);
  if (timer_) timer_->regions_enabled = enabled && timer_->regions_allowed;
  for (const Member& member : members_) member.recorder->mode = mode();
}

void TimerRegions::begin_step(int64_t number) {
  std::unique_lock guard(lock_);
  if (!timer_) fail_handle(paths_->timer_id(), Timer::noun, true);
  steps_.begin(number);
  for_each_recorder([&](Member& member) { member.recorder->set_step(steps_.current()); });
  if (!replays_) return;
  std::shared_ptr<Step> step = steps_.current();
  guard.unlock();
  replays_->set_step(std::move(step));
}

void TimerRegions::end_step() noexcept {
  std::unique_lock guard(lock_);
  steps_.end();
  for_each_recorder([](Member& member) { member.recorder->set_step(nullptr); });
  guard.unlock();
  if (replays_) replays_->set_step(nullptr);
}

bool TimerRegions::collect_step(Report& report) {
  std::unique_lock guard(lock_);
  if (steps_.has_ended_steps() && !steps_.oldest_is_finished()) {
    guard.unlock();
    harvest();
    guard.lock();
  }
  if (!steps_.has_ended_steps() || !steps_.oldest_is_finished()) return false;
  steps_.take_oldest(report, paths_->root());
  return true;
}

void TimerRegions::harvest(Outstanding* outstanding) noexcept {
  if (replays_) replays_->harvest(outstanding);
  bool holds_parents = false;
  for_each_unlocked([&](const Member& member) {
    if (has_command_buffers_) member.backlog->review();
    if (member.backlog) holds_parents |= member.backlog->harvest(outstanding);
  });
  // A parent's children may have been in a later backlog.
  if (!holds_parents) return;
  for_each_unlocked([](const Member& member) { member.backlog->harvest(); });
}

void TimerRegions::abandon_pending() noexcept {
  if (replays_) replays_->abandon();
  for_each_unlocked([](const Member& member) {
    if (member.backlog) member.backlog->abandon();
  });
  harvest();
}

void TimerRegions::close() noexcept {
  std::shared_ptr<Timer> timer;
  {
    const std::lock_guard guard(lock_);
    steps_.end();
    timer = std::move(timer_);
  }
  for_each_unlocked([](const Member& member) {
    member.recorder->close();
    if (member.backlog) member.backlog->close();
  });
  if (replays_) replays_->close();
  harvest();
  // Marks that may never be submitted would keep a device open that its owner is about to destroy.
  if (has_command_buffers_) abandon_pending();
  closed_ = true;
}

size_t TimerRegions::pending() noexcept {
  const std::lock_guard guard(lock_);
  size_t count = 0;
  for_each_recorder([&](Member& member) { count += member.backlog ? member.backlog->size() : 0; });
  return count;
}

void TimerRegions::flush(spans::OpenSpans& open) {
  const std::lock_guard guard(lock_);
  for_each_recorder([&](Member& member) { member.recorder->flush(open); });
}

void TimerRegions::write_to(Report& report, spans::OpenSpans& open, Held* held) {
  std::unique_lock guard(lock_);
  // First for all, since one recorder's open region may move the rows of another.
  for_each_recorder([&](Member& member) { member.recorder->flush(open); });
  for (Member& member : members_) {
    std::unique_lock hold(member.recorder->lock);
    member.recorder->deliver_batch();
    member.totals->write_to(report, paths_->root());
    if (member.backlog) {
      report.pending += member.backlog->size();
      if (!member.backlog->fault.empty()) report.fault = member.backlog->fault;
    }
    if (held) held->recorders.push_back(std::move(hold));
  }
  if (replays_) {
    std::unique_lock hold(replays_->lock);
    replayed_totals_->write_to(report, paths_->root());
    if (!replays_->fault.empty()) report.fault = replays_->fault;
    if (held) held->timers.push_back(std::move(hold));
  }
  if (held) held->timers.push_back(std::move(guard));
}

void TimerRegions::reset(int64_t now_ns) noexcept {
  since_ns_ = now_ns;
  if (replays_) {
    replayed_totals_->reset();
    replays_->fault.clear();
  }
  for (const Member& member : members_) {
    member.totals->reset();
    if (member.backlog) member.backlog->fault.clear();
  }
}

}  // namespace gpt::regions
