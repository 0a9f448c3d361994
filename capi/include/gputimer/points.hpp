// Points and the stopwatch. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_POINTS_HPP
#define GPUTIMER_POINTS_HPP

#include <memory>
#include <optional>
#include <type_traits>

#include "base.hpp"

namespace gputimer {

// The truth is within `time` plus or minus `error`.
struct Timestamp {
  Clock::time_point time;
  std::chrono::nanoseconds error;
};

// A place in a stream. It can be recorded any number of times.
class Point : public detail::Owner<gpt_point> {
 public:
  Point() noexcept = default;
  // Not yet recorded.
  explicit Point(gpt_timer timer) { detail::must(gpt_point_create(timer, &handle_)); }

  // These never wait.
  void record() { detail::must(gpt_record(handle_)); }
  void record_on(void* stream) { detail::must(gpt_record_on(handle_, stream)); }
  void clear() { detail::must(gpt_point_clear(handle_)); }
  [[nodiscard]] bool ready() const { return detail::must(gpt_query(handle_)); }

  void wait() const { detail::must(gpt_wait(handle_, -1)); }
  // False if the device has not reached the point in that time.
  [[nodiscard]] bool wait_for(Nanoseconds timeout) const {
    return detail::must(gpt_wait(handle_, detail::limit_ns(timeout)));
  }

  // When the device reached the point; nothing while it is pending.
  [[nodiscard]] std::optional<Timestamp> timestamp() const {
    int64_t ns = 0;
    int64_t error_ns = 0;
    if (!detail::must(gpt_timestamp_ns(handle_, &ns, &error_ns))) return std::nullopt;
    return Timestamp{Clock::time_point(Clock::duration(ns)), Clock::duration(error_ns)};
  }

  // Makes the point stand for one edge of a native event, in place of a record.
  void adopt(void* event, gpt_edge edge, gpt_ownership ownership = GPT_BORROWED) {
    detail::must(gpt_point_adopt(handle_, event, edge, ownership));
  }

  // Valid until the point is recorded again, cleared or destroyed.
  [[nodiscard]] void* native_event() const {
    void* event = nullptr;
    detail::must(gpt_point_native(handle_, &event));
    return event;
  }
};

// Waits for both points. Negative if `stop` came first.
[[nodiscard]] inline std::chrono::nanoseconds elapsed(gpt_point start, gpt_point stop) {
  int64_t ns = 0;
  detail::must(gpt_elapsed_ns(start, stop, &ns));
  return std::chrono::nanoseconds(ns);
}

// The same, but gives nothing instead of waiting.
[[nodiscard]] inline std::optional<std::chrono::nanoseconds> try_elapsed(gpt_point start,
                                                                         gpt_point stop) {
  int64_t ns = 0;
  if (!detail::must(gpt_try_elapsed_ns(start, stop, &ns))) return std::nullopt;
  return std::chrono::nanoseconds(ns);
}

namespace detail {

// Host work whose only effect is its result would otherwise be optimized away.
template <class Launch>
void call_and_keep(Launch& launch) {
#ifdef __GNUC__
  if constexpr (!std::is_void_v<decltype(launch())>) {
    auto&& result = launch();
    asm volatile("" : : "r"(std::addressof(result)) : "memory");
    return;
  }
#endif
  static_cast<void>(launch());
}

}  // namespace detail

// A pair of points, for one thread at a time. Reading it while it runs is an error.
class Stopwatch {
 public:
  explicit Stopwatch(gpt_timer timer) : start_(timer), stop_(timer) {}

  void start() { detail::must(gpt_stopwatch_start({start_, stop_})); }
  void stop() { stop_.record(); }

  // Waits for the device to reach the stop.
  [[nodiscard]] std::chrono::nanoseconds elapsed() const {
    return gputimer::elapsed(start_, stop_);
  }
  [[nodiscard]] std::optional<std::chrono::nanoseconds> try_elapsed() const {
    return gputimer::try_elapsed(start_, stop_);
  }

  // Starts, calls `work`, stops and waits.
  template <class Function>
  [[nodiscard]] std::chrono::nanoseconds time(Function&& work) {
    start();
    detail::call_and_keep(work);
    stop();
    return elapsed();
  }

 private:
  Point start_;
  Point stop_;
};

}  // namespace gputimer

#endif
