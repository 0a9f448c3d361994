#pragma once

#include "tests/scripted/script.hpp"
#include "tests/support/checks.hpp"

namespace test {

// A timer and two points on a scripted device, after `adjust` has had its say on the context.
struct Scripted {
  explicit Scripted(void (*adjust)(scripted::Context&) = [](scripted::Context&) {})
      : stream((adjust(context), context)) {}

  // Records `start`, advances by `ns`, and records `stop`.
  void record_around(int64_t ns) {
    REQUIRE_OK(gpt_record(start));
    stream.advance(ns);
    REQUIRE_OK(gpt_record(stop));
  }

  int64_t measure(int64_t ns) {
    record_around(ns);
    return elapsed_ns(start, stop);
  }

  scripted::Context context;
  scripted::Stream stream;
  const Timer timer{"scripted", &stream};
  const Point start{timer};
  const Point stop{timer};
};

}  // namespace test
