// Each thread's way to its recorders.
#pragma once

#include <vector>

#include "core/regions/recorder.hpp"

namespace gpt::regions {

struct ThreadState {
  struct Seat {
    uint64_t timer_id = 0;
    Recorder* recorder = nullptr;
  };

  // By the index in a timer's handle, so a new timer takes over the seat of a destroyed one.
  std::vector<Seat> seats;
  uint32_t id = os::thread_id();
};

GPT_QUICK_THREAD_LOCAL ThreadState* this_thread = nullptr;

// Null unless this thread has used the timer. Check its `timer_id`: the timer may be gone.
inline Recorder* known_recorder(uint64_t timer_id) noexcept {
  const ThreadState* state = this_thread;
  const uint32_t index = index_of(timer_id);
  if (!state || index >= state->seats.size()) [[unlikely]]
    return nullptr;
  const ThreadState::Seat& seat = state->seats[index];
  return seat.timer_id == timer_id ? seat.recorder : nullptr;
}

Recorder& recorder_of_thread(uint64_t timer_id);

// The operating system's id, without a system call.
uint32_t calling_thread();

}  // namespace gpt::regions
