#include "core/regions/threads.hpp"

#include "core/regions/region_registry.hpp"

namespace gpt::regions {
namespace {

void leave(const ThreadState::Seat& seat) noexcept {
  if (seat.of_tasks) {
    for (Recorder* shared : *seat.of_tasks) {
      if (!shared) continue;
      const std::lock_guard guard(shared->lock);
      shared->lock.drop_bias();
    }
  }
  if (!seat.recorder) return;
  const std::lock_guard guard(seat.recorder->lock);
  seat.recorder->lock.drop_bias();
  if (seat.recorder->timer_id == seat.timer_id) seat.recorder->vacate();
}

const os::ThreadExitHook leaves_seats([](void* ended) {
  const std::unique_ptr<ThreadState> state(static_cast<ThreadState*>(ended));
  this_thread = nullptr;
  for (const ThreadState::Seat& seat : state->seats) leave(seat);
});

[[maybe_unused]] const bool follows_forks = os::on_fork(nullptr, nullptr, [] {
  if (this_thread) this_thread->seats.clear();
  this_thread_id = 0;
});

ThreadState& thread_state() {
  if (!this_thread) {
    auto state = std::make_unique<ThreadState>();
    if (!leaves_seats.arm(state.get())) throw std::bad_alloc();
    this_thread = state.release();
  }
  return *this_thread;
}

}  // namespace

Recorder& recorder_of(uint64_t timer_id, uint64_t task) {
  if (Recorder* known = known_recorder(timer_id, task)) return *known;
  const std::shared_ptr<TimerRegions> regions = regions_of(timer_id);
  std::vector<ThreadState::Seat>& seats = thread_state().seats;
  const size_t index = index_of(timer_id);
  if (index >= seats.size()) seats.resize(index + 1);
  ThreadState::Seat& seat = seats[index];
  if (seat.timer_id != timer_id) leave(std::exchange(seat, {timer_id, nullptr, nullptr}));
  if (task == 0) return *(seat.recorder = &regions->recorder_for_thread(calling_thread()));
  if (!seat.of_tasks) seat.of_tasks = std::make_unique<std::array<Recorder*, task_groups>>();
  return *((*seat.of_tasks)[group_of(task)] = &regions->recorder_for_tasks(group_of(task)));
}

}  // namespace gpt::regions
