#include <chrono>

#include "core/platform/counter.hpp"
#include "tests/benchmarks/harness.hpp"

using namespace benchmark_harness;

int main() {
  constexpr int calls = 100'000;
  gpt_timer timer{};
  gpt_point start{};
  gpt_point stop{};
  int64_t ns = 0;
  must(gpt_timer_create("cpu", nullptr, &timer));
  must(gpt_point_create(timer, &start));
  must(gpt_point_create(timer, &stop));

  const auto record = [start] { must(gpt_record(start)); };
  const auto steady_clock = [] { keep(std::chrono::steady_clock::now()); };
  compare(
      "C: gpt_record, CPU", record, "ordered counter read", [] { keep(gpt::counter::read()); },
      calls, "<= 1.1");
  compare("C: gpt_record, CPU", record, "steady_clock::now", steady_clock, calls);
  compare(
      "C: interval, CPU",
      [&] {
        must(gpt_record(start));
        must(gpt_record(stop));
        must(gpt_elapsed_ns(start, stop, &ns));
      },
      "two steady_clock reads",
      [&] {
        steady_clock();
        steady_clock();
      },
      calls);
  compare(
      "C: record and timestamp, CPU",
      [&] {
        must(gpt_record(start));
        must(gpt_timestamp_ns(start, &ns, nullptr));
      },
      "steady_clock::now", steady_clock, calls);
  compare(
      "C: create, record and destroy a point, CPU",
      [&] {
        gpt_point point{};
        must(gpt_point_create(timer, &point));
        must(gpt_record(point));
        must(gpt_point_destroy(point));
      },
      "steady_clock::now", steady_clock, calls);
  compare(
      "C: create and destroy a timer, CPU",
      [] {
        gpt_timer made{};
        must(gpt_timer_create("cpu", nullptr, &made));
        must(gpt_timer_destroy(made));
      },
      "steady_clock::now", steady_clock, calls);
}
