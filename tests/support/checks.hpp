// Assertions on statuses, and owners for handles.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <cstdint>
#include <string>
#include <string_view>

#include "gputimer.h"

namespace test {

inline constexpr int64_t us = 1'000;
inline constexpr int64_t ms = 1'000'000;
inline constexpr int64_t seconds = 1'000'000'000;

// A status's name, and the message of an error, so that a failed assertion shows both.
std::string describe(gpt_status status);

// "as expected" if the status is `expected` and the message contains `words`.
std::string match_error(gpt_status status, gpt_status expected, std::string_view words);

// Skips the test case. In CI, where every runtime is installed, it fails the case instead.
[[noreturn]] void skip_for_missing_runtime(const std::string& reason);

class Timer {
 public:
  explicit Timer(const char* device, void* stream = nullptr);
  ~Timer() { gpt_timer_destroy(handle_); }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  operator gpt_timer() const { return handle_; }
  [[nodiscard]] gpt_timer_info info() const;

 private:
  gpt_timer handle_{};
};

class Point {
 public:
  explicit Point(gpt_timer timer);
  ~Point() { gpt_point_destroy(handle_); }
  Point(const Point&) = delete;
  Point& operator=(const Point&) = delete;
  operator gpt_point() const { return handle_; }

 private:
  gpt_point handle_{};
};

// gpt_elapsed_ns, which must succeed.
int64_t elapsed_ns(gpt_point start, gpt_point stop);

}  // namespace test

#define REQUIRE_OK(call) REQUIRE(::test::describe(call) == "GPT_OK")
#define REQUIRE_NOT_READY(call) REQUIRE(::test::describe(call) == "GPT_NOT_READY")
#define REQUIRE_ERROR(call, status, words) \
  REQUIRE(::test::match_error(call, status, words) == "as expected")
