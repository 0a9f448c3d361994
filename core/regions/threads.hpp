// Each thread's way to its recorders.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/regions/recorder.hpp"

namespace gpt::regions {

// Tasks move between threads, so each timer has this many recorders that they share.
inline constexpr size_t task_groups = 32;

inline size_t group_of(uint64_t task) noexcept {
  return (task * 0x9E3779B97F4A7C15U >> 32) % task_groups;
}

struct ThreadState {
  // A size that is a power of two spares each begin a multiplication.
  struct alignas(32) Seat {
    uint64_t timer_id = 0;
    Recorder* recorder = nullptr;
    // Those that this thread has used, by group.
    std::unique_ptr<std::array<Recorder*, task_groups>> of_tasks;
  };

  // By the index in a timer's handle, so a new timer takes over the seat of a destroyed one.
  std::vector<Seat> seats;
};

GPT_QUICK_THREAD_LOCAL ThreadState* this_thread = nullptr;
// 0 until `calling_thread` is first called.
GPT_QUICK_THREAD_LOCAL uint32_t this_thread_id = 0;

// In these two, a task of 0 means the thread itself.

// Null unless this thread has used it. Check its `timer_id`: the timer may be gone.
inline Recorder* known_recorder(uint64_t timer_id, uint64_t task) noexcept {
  const ThreadState* state = this_thread;
  const uint32_t index = index_of(timer_id);
  if (!state || index >= state->seats.size()) [[unlikely]]
    return nullptr;
  const ThreadState::Seat& seat = state->seats[index];
  if (seat.timer_id != timer_id) [[unlikely]]
    return nullptr;
  if (task == 0) return seat.recorder;
  return seat.of_tasks ? (*seat.of_tasks)[group_of(task)] : nullptr;
}

Recorder& recorder_of(uint64_t timer_id, uint64_t task);

// The operating system's id, without a system call.
inline uint32_t calling_thread() noexcept {
  return this_thread_id != 0 ? this_thread_id : this_thread_id = os::thread_id();
}

}  // namespace gpt::regions
