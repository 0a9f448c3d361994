// Everything that regions keep for one timer.
#pragma once

#include <array>
#include <vector>

#include "core/regions/threads.hpp"

namespace gpt::regions {

// Locks are taken in this order: the process's books, a book, its recorders, anything else.
class Book {
 public:
  Book(uint64_t timer_id, std::shared_ptr<Timer> timer);
  ~Book();
  Book(const Book&) = delete;
  Book& operator=(const Book&) = delete;

  // One that an ended thread has left, or else a new one.
  Recorder& recorder_for_thread();
  Recorder& recorder_for_tasks(size_t group);

  // Tells the recorders that the timer has been switched on or off.
  void update_modes() noexcept;

  void begin_step(int64_t number);
  void end_step() noexcept;
  bool collect_step(Report& report);

  // Returns how many regions are still pending.
  size_t harvest() noexcept;
  void list_pending(std::vector<Awaited>& awaited);
  // With `held`, the recorders stay locked, so that a reset can follow and lose nothing.
  using Held = std::vector<std::pair<Recorder*, std::unique_lock<BiasedLock>>>;
  void write_to(Report& report, Held* held);

  void close() noexcept;
  void abandon_pending() noexcept;
  void abandon_pending_in_trace() noexcept;
  bool has_command_buffers() noexcept;

 private:
  template <class Visit>
  void for_each_recorder(Visit visit);
  Recorder& add_recorder();
  [[nodiscard]] Recorder::Mode mode() const noexcept;

  const uint64_t timer_id_;
  SpinLock lock_;
  // Null once closed.
  std::shared_ptr<Timer> timer_;
  PathTable paths_;
  StepQueue steps_;
  std::vector<Recorder*> recorders_;
  std::array<Recorder*, task_groups> task_recorders_{};
};

}  // namespace gpt::regions
