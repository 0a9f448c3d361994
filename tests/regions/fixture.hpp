#pragma once

#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>

#include "tests/scripted/fixture.hpp"
#include "tests/support/reports.hpp"

namespace test {

using Catch::Matchers::ContainsSubstring;

inline gpt_region begin(gpt_timer timer, const char* name) {
  gpt_region region{};
  REQUIRE_OK(gpt_region_begin(timer, name, &region));
  return region;
}

inline gpt_region begin_with(gpt_timer timer, const char* name, gpt_region parent, uint64_t task,
                             uint64_t flags = 0) {
  const gpt_region_options options{sizeof options, flags, nullptr, parent, task, 0, 0};
  gpt_region region{};
  gpt_region_begin_with(timer, name, std::strlen(name), &options, &region);
  return region;
}

// For loops and other threads, where an assertion would be slow or unsafe.
inline bool empty_region(gpt_timer timer, const char* name) {
  gpt_region region{};
  return gpt_region_begin(timer, name, &region) == GPT_OK && gpt_region_end(region) == GPT_OK;
}

struct ScriptedRegions : Scripted {
  using Scripted::Scripted;

  void time(const char* name, int64_t ns) {
    const gpt_region region = begin(timer, name);
    stream.advance(ns);
    REQUIRE_OK(gpt_region_end(region));
  }
};

}  // namespace test
