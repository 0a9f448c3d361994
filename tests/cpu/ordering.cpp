#include <algorithm>
#include <vector>

#include "tests/support/checks.hpp"

using namespace test;

// An unordered read lets the loads finish after it, and shows the same for both lengths.
TEST_CASE("an interval waits for the cache misses inside it") {
  // A full-period generator makes one cycle through far more memory than any core's own cache.
  std::vector<uint32_t> next(1U << 23);
  for (uint32_t at = 0; at < next.size(); ++at)
    next[at] = (at * 1664525U + 1013904223U) % next.size();
  const uint32_t* const links = next.data();

  const Timer timer("cpu");
  const Point start_owner(timer);
  const Point stop_owner(timer);
  const gpt_point start = start_owner;
  const gpt_point stop = stop_owner;
  uint32_t at = 0;
  std::vector<int64_t> empty_ns;
  std::vector<int64_t> missing_ns;
  for (int round = 0; round < 501; ++round) {
    gpt_record(start);
    gpt_record(stop);
    empty_ns.push_back(elapsed_ns(start, stop));
    gpt_record(start);
    at = links[links[links[links[links[links[links[links[at]]]]]]]];
    gpt_record(stop);
    missing_ns.push_back(elapsed_ns(start, stop));
  }
  std::sort(empty_ns.begin(), empty_ns.end());
  std::sort(missing_ns.begin(), missing_ns.end());
  CHECK(missing_ns[250] > empty_ns[250] + 40);
}
