#pragma once

#include <memory>

#include "tests/conformance/rig.hpp"
#include "tests/support/checks.hpp"

namespace test {

// A rig, a timer on its first lane, and two points.
struct Conformance {
  const std::unique_ptr<Rig> rig = make_rig();
  const Rig::Features features = rig->features();
  const Timer timer{rig->device(), rig->stream(Lane::first)};
  const Point start{timer};
  const Point stop{timer};

  void record(gpt_point point) const { REQUIRE_OK(rig->record(point, Lane::first)); }

  // Records `start`, launches work and records `stop`.
  void record_around_work(int64_t ns) const {
    record(start);
    rig->launch(Lane::first, ns);
    record(stop);
  }

  [[nodiscard]] bool can(uint32_t capability) const {
    return (timer.info().capabilities & capability) != 0;
  }
};

}  // namespace test

#define CONFORMANCE_CASE(name) TEST_CASE_METHOD(test::Conformance, name, "[conformance]")
#define NEEDS(condition) \
  if (!(condition)) SKIP("this backend lacks " #condition)
