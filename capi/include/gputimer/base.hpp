// Errors, the host clock and the ownership of handles. Include <gputimer.hpp>, not this file.
#ifndef GPUTIMER_BASE_HPP
#define GPUTIMER_BASE_HPP

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <utility>

#include "../gputimer.h"

namespace gputimer {

// `what()` names the cause and the cure.
class Error : public std::runtime_error {
 public:
  Error(gpt_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  // One of the GPT_ERROR_ constants.
  [[nodiscard]] gpt_status status() const noexcept { return status_; }

 private:
  gpt_status status_;
};

// The host clock that timestamps are on.
struct Clock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;

  static time_point now() noexcept { return time_point(duration(gpt_now_ns())); }
};

// A time that need not be a whole number of nanoseconds. Any std::chrono duration converts to it.
using Nanoseconds = std::chrono::duration<double, std::nano>;

// What some work moves and computes, for throughput.
struct Work {
  double bytes = 0;
  double flops = 0;
};

namespace detail {

[[noreturn]] inline void throw_last_error(gpt_status status) {
  throw Error(status, gpt_last_error());
}

// False for GPT_NOT_READY.
inline bool must(gpt_status status) {
  if (status < 0) throw_last_error(status);
  return status == GPT_OK;
}

template <class Struct>
Struct sized() noexcept {
  Struct value{};
  value.size = sizeof value;
  return value;
}

// A deadline that has passed must not become the C API's "no limit", nor hours::max() wrap round.
inline int64_t limit_ns(Nanoseconds limit) noexcept {
  if (limit.count() >= static_cast<double>(INT64_MAX)) return INT64_MAX;
  return limit.count() > 0 ? static_cast<int64_t>(limit.count()) : 0;
}

// C++20 changed the type that u8string returns.
inline std::string utf8(const std::filesystem::path& path) {
  const auto text = path.u8string();
  return {text.begin(), text.end()};
}

inline void release(gpt_timer timer) noexcept { gpt_timer_destroy(timer); }
inline void release(gpt_point point) noexcept { gpt_point_destroy(point); }
// One that stayed open would be the parent of every later region of its thread.
inline void release(gpt_region region) noexcept {
  if (gpt_region_end(region) != GPT_OK) gpt_region_abandon(region);
}
inline void release(gpt_report report) noexcept { gpt_report_destroy(report); }
inline void release(gpt_bench bench) noexcept { gpt_bench_destroy(bench); }

// One that has been moved from holds the null handle.
template <class Handle>
class Owner {
 public:
  Owner() noexcept = default;
  explicit Owner(Handle handle) noexcept : handle_(handle) {}
  Owner(Owner&& other) noexcept : handle_(other.disown()) {}
  Owner& operator=(Owner&& other) noexcept {
    const Owner previous(std::exchange(handle_, other.disown()));
    return *this;
  }
  ~Owner() {
    if (handle_.id != 0) release(handle_);
  }

  operator Handle() const noexcept { return handle_; }

  // Gives the handle up, for C code to destroy.
  [[nodiscard]] Handle disown() noexcept { return std::exchange(handle_, Handle{}); }

 protected:
  Handle handle_{};
};

}  // namespace detail
}  // namespace gputimer

#endif
