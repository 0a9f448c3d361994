#include "core/regions/threads.hpp"

#include "core/regions/book.hpp"
#include "core/regions/books.hpp"

namespace gpt::regions {
namespace {

void leave(const ThreadState::Seat& seat) noexcept {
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
  if (!this_thread) return;
  this_thread->seats.clear();
  this_thread->id = os::thread_id();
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

Recorder& recorder_of_thread(uint64_t timer_id) {
  if (Recorder* known = known_recorder(timer_id)) return *known;
  const std::shared_ptr<Book> book = book_of(timer_id);
  std::vector<ThreadState::Seat>& seats = thread_state().seats;
  const size_t index = index_of(timer_id);
  if (index >= seats.size()) seats.resize(index + 1);
  leave(std::exchange(seats[index], {}));
  seats[index] = {timer_id, &book->recorder_for_thread()};
  return *seats[index].recorder;
}

uint32_t calling_thread() { return thread_state().id; }

}  // namespace gpt::regions
