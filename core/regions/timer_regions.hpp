// Everything that regions keep for one timer: its recorders, and the sinks that are its own.
#pragma once

#include <array>
#include <vector>

#include "core/regions/replays.hpp"
#include "core/regions/threads.hpp"
#include "core/report/steps.hpp"

namespace gpt::regions {

// Locks are taken in this order: the registry's, this one's, its recorders', anything else.
// None is held during a driver call.
class TimerRegions {
 public:
  TimerRegions(uint64_t timer_id, std::shared_ptr<Timer> timer);
  ~TimerRegions();
  TimerRegions(const TimerRegions&) = delete;
  TimerRegions& operator=(const TimerRegions&) = delete;

  // One that an ended thread has left, or else a new one.
  Recorder& recorder_for_thread(uint32_t thread);
  Recorder& recorder_for_tasks(size_t group);

  void set_enabled(bool enabled) noexcept;

  void begin_step(int64_t number);
  void end_step() noexcept;
  bool collect_step(Report& report);

  // These three call the driver.
  void harvest(Outstanding* outstanding = nullptr) noexcept;
  void abandon_pending() noexcept;
  void close() noexcept;

  [[nodiscard]] size_t pending() noexcept;
  // Closed, and with nothing pending: its figures are final.
  [[nodiscard]] bool is_settled() noexcept { return closed_ && pending() == 0; }
  [[nodiscard]] bool is_on_device() const noexcept { return is_on_device_; }
  [[nodiscard]] bool has_replays() const noexcept { return replays_ && replays_->is_in_use(); }
  [[nodiscard]] bool has_command_buffers() const noexcept { return has_command_buffers_; }

  void flush(spans::OpenSpans& open);
  // With `held`, the recorders stay locked, so that a reset can follow and lose nothing.
  struct Held {
    std::vector<std::unique_lock<SpinLock>> timers;
    std::vector<std::unique_lock<BiasedLock>> recorders;
  };
  void write_to(Report& report, spans::OpenSpans& open, Held* held);
  // Needs those locks.
  void reset(int64_t now_ns) noexcept;
  // When the figures began.
  [[nodiscard]] int64_t since_ns() const noexcept { return since_ns_; }

 private:
  struct Member {
    Recorder* recorder;
    std::shared_ptr<Totals> totals;
    std::shared_ptr<Backlog> backlog;
  };

  template <class Visit>
  void for_each_recorder(Visit visit);
  template <class Visit>
  void for_each_unlocked(Visit visit);
  Recorder& add_recorder(uint32_t thread);
  [[nodiscard]] Recorder::Mode mode() const noexcept;

  const std::shared_ptr<PathTable> paths_;
  const bool is_on_device_;
  const bool has_command_buffers_;
  // Both are null on the CPU.
  const std::shared_ptr<Totals> replayed_totals_;
  const std::shared_ptr<Replays> replays_;
  std::atomic<int64_t> since_ns_ = os::now_ns();
  std::atomic<bool> closed_ = false;

  SpinLock lock_;
  // Null from the start of `close`.
  std::shared_ptr<Timer> timer_;
  StepQueue steps_;
  // It only grows.
  std::deque<Member> members_;
  std::array<Recorder*, task_groups> task_recorders_{};
};

}  // namespace gpt::regions
