#pragma once

#include "tests/scripted/fixture.hpp"
#include "tests/support/bench_loop.hpp"

namespace test {

struct ScriptedBench : Scripted {
  using Scripted::Scripted;

  Bench::Work takes(int64_t ns) {
    return [this, ns] { stream.advance(ns); };
  }

  bool held() { return stream.end().held(); }
};

}  // namespace test
