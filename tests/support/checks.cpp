#include "tests/support/checks.hpp"

#include <cstdlib>

namespace test {

std::string describe(gpt_status status) {
  const std::string name = gpt_status_name(status);
  return status < 0 ? name + ": " + gpt_last_error() : name;
}

std::string match_error(gpt_status status, gpt_status expected, std::string_view words) {
  const bool has_words = std::string_view(gpt_last_error()).find(words) != std::string_view::npos;
  return status == expected && has_words ? "as expected" : describe(status);
}

void skip_for_missing_runtime(const std::string& reason) {
  const char* in_ci = std::getenv("CI");
  if (in_ci && *in_ci) FAIL(reason);
  SKIP(reason);
  std::abort();
}

Timer::Timer(const char* device, void* stream) {
  REQUIRE_OK(gpt_timer_create(device, stream, &handle_));
}

gpt_timer_info Timer::info() const {
  gpt_timer_info info{};
  info.size = sizeof info;
  REQUIRE_OK(gpt_timer_get_info(handle_, &info));
  return info;
}

Point::Point(gpt_timer timer) { REQUIRE_OK(gpt_point_create(timer, &handle_)); }

int64_t elapsed_ns(gpt_point start, gpt_point stop) {
  int64_t ns = 0;
  REQUIRE_OK(gpt_elapsed_ns(start, stop, &ns));
  return ns;
}

}  // namespace test
