#include "core/regions/book.hpp"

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

void give_back(Recorder& recorder) noexcept {
  const std::lock_guard guard(pool_lock);
  recorder.next_unused = std::exchange(first_unused, &recorder);
}

}  // namespace

Book::Book(uint64_t timer_id, std::shared_ptr<Timer> timer)
    : timer_id_(timer_id),
      timer_(std::move(timer)),
      paths_(timer_->device ? timer_->device->label() : "cpu") {}

Book::~Book() {
  for_each_recorder([](Recorder& recorder) { recorder.release(); });
  for (Recorder* recorder : recorders_) give_back(*recorder);
}

template <class Visit>
void Book::for_each_recorder(Visit visit) {
  for (Recorder* recorder : recorders_) {
    const std::lock_guard guard(recorder->lock);
    visit(*recorder);
  }
}

Recorder::Mode Book::mode() const noexcept {
  if (!timer_ || !timer_->regions_enabled) return Recorder::Mode::off;
  return !timer_->device && cpu_clock.uses_counter() ? Recorder::Mode::counter
                                                     : Recorder::Mode::general;
}

Recorder& Book::add_recorder() {
  if (!timer_) fail_handle(timer_id_, Timer::noun, true);
  auto contents = std::make_unique<Recorder::Contents>(timer_, paths_);
  contents->step = steps_.current();
  recorders_.reserve(recorders_.size() + 1);
  Recorder& recorder = *recorders_.emplace_back(&take_recorder());
  const std::lock_guard guard(recorder.lock);
  recorder.mode = mode();
  recorder.serve(timer_id_, std::move(contents));
  return recorder;
}

Recorder& Book::recorder_for_thread() {
  const std::lock_guard guard(lock_);
  for (Recorder* recorder : recorders_) {
    if (recorder->vacant.exchange(false)) return *recorder;
  }
  return add_recorder();
}

Recorder& Book::recorder_for_tasks(size_t group) {
  const std::lock_guard guard(lock_);
  Recorder*& shared = task_recorders_[group];
  if (!shared) shared = &add_recorder();
  return *shared;
}

void Book::update_modes() noexcept {
  const std::lock_guard guard(lock_);
  for (Recorder* recorder : recorders_) recorder->mode = mode();
}

void Book::begin_step(int64_t number) {
  const std::lock_guard guard(lock_);
  if (!timer_) fail_handle(timer_id_, Timer::noun, true);
  steps_.begin(number);
  for_each_recorder([&](Recorder& recorder) { recorder.set_step(steps_.current()); });
}

void Book::end_step() noexcept {
  const std::lock_guard guard(lock_);
  steps_.end();
  for_each_recorder([](Recorder& recorder) { recorder.set_step(nullptr); });
}

bool Book::collect_step(Report& report) {
  const std::lock_guard guard(lock_);
  if (!steps_.has_ended_steps()) return false;
  if (!steps_.oldest_is_finished())
    for_each_recorder([](Recorder& recorder) { recorder.harvest(); });
  if (!steps_.oldest_is_finished()) return false;
  steps_.take_oldest(report, paths_.root());
  return true;
}

size_t Book::harvest() noexcept {
  const std::lock_guard guard(lock_);
  size_t pending = 0;
  for_each_recorder([&](Recorder& recorder) {
    recorder.harvest();
    pending += recorder.backlog().pending().size();
  });
  return pending;
}

void Book::list_pending(std::vector<Awaited>& awaited) {
  const std::lock_guard guard(lock_);
  for_each_recorder([&](Recorder& recorder) {
    recorder.harvest();
    recorder.backlog().list_awaited(awaited);
  });
}

void Book::write_to(Report& report, Held* held) {
  const std::lock_guard guard(lock_);
  for (Recorder* recorder : recorders_) {
    std::unique_lock hold(recorder->lock);
    recorder->write_to(report);
    if (held) held->emplace_back(recorder, std::move(hold));
  }
}

void Book::close() noexcept {
  const std::lock_guard guard(lock_);
  steps_.end();
  for_each_recorder([](Recorder& recorder) { recorder.close(); });
  timer_ = nullptr;
}

bool Book::has_command_buffers() noexcept {
  const std::lock_guard guard(lock_);
  return timer_ && timer_->device && timer_->device->traits().has_command_buffers();
}

void Book::abandon_pending() noexcept {
  const std::lock_guard guard(lock_);
  for_each_recorder([](Recorder& recorder) { recorder.backlog().abandon(); });
}

void Book::abandon_pending_in_trace() noexcept {
  const std::lock_guard guard(lock_);
  for_each_recorder([](Recorder& recorder) { recorder.backlog().abandon_in_trace(); });
}

}  // namespace gpt::regions
