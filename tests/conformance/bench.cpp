#include <algorithm>
#include <span>

#include "tests/conformance/fixture.hpp"
#include "tests/support/bench_loop.hpp"

using namespace test;

#define NEEDS_BENCH() NEEDS(!features.asynchronous || can(GPT_CAN_SUBMIT))

CONFORMANCE_CASE("a bench times the work, and says how it was measured") {
  NEEDS_BENCH();
  gpt_bench_options options = steady_options(6);
  options.cache = GPT_CACHE_DEFAULT;
  options.time_limit_ns = 200 * ms;
  Bench bench(timer, options);
  const gpt_bench_result result =
      bench.add("work", [&] { rig->launch(Lane::first, 1 * ms); }).run();

  const std::span samples(result.samples_ns, result.sample_count);
  REQUIRE_FALSE(samples.empty());
  CHECK(result.low_ns <= result.ns);
  CHECK(result.ns <= result.high_ns);
  // A stall between the marks of the empty pair is taken off the sample.
  CHECK(std::ranges::min(samples) + result.overhead_ns >= 0.4 * ms);
  CHECK(result.gated == can(GPT_CAN_GATE));
  CHECK(result.cache ==
        (can(GPT_CAN_FLUSH_CACHE) && features.asynchronous ? GPT_CACHE_COLD : GPT_CACHE_WARM));
  CHECK(result.backend == std::string(timer.info().backend));
}

CONFORMANCE_CASE("a comparison finds the far slower candidate") {
  NEEDS_BENCH();
  // Load can leave one comparison undecided, but must never reverse it.
  gpt_verdict verdict = GPT_VERDICT_UNDECIDED;
  for (int tries = 0; tries < 20 && verdict == GPT_VERDICT_UNDECIDED; ++tries) {
    Bench bench(timer, steady_options(15));
    bench.add("short", [&] { rig->launch(Lane::first, 50 * us); });
    const int64_t long_ns = (1 * ms) << std::min(tries, 5);
    verdict = bench.add("long", [&] { rig->launch(Lane::first, long_ns); }).run().verdict;
  }
  CHECK(verdict == GPT_VERDICT_SLOWER);
}

CONFORMANCE_CASE("a bench of work that synchronizes does not hang, and is flagged") {
  NEEDS(can(GPT_CAN_SUBMIT) && can(GPT_CAN_GATE));
  gpt_bench_options options = steady_options(3);
  options.gate_timeout_ns = 20 * ms;
  Bench bench(timer, options);
  bench.add("waits", [&] {
    record_around_work(100 * us);
    REQUIRE_OK(gpt_wait(stop, -1));
  });
  const gpt_bench_result result = bench.run();
  CHECK((result.flags & GPT_BENCH_GATE_OPENED) != 0);
  CHECK((result.flags & GPT_BENCH_UNGATED) != 0);
  CHECK(result.gated == 0);
  CHECK(result.sample_count == 3);
}

CONFORMANCE_CASE("destroying a bench in mid-sample frees the stream") {
  NEEDS(can(GPT_CAN_SUBMIT) && can(GPT_CAN_GATE));
  {
    Bench bench(timer, steady_options(3));
    bench.add("work", [&] { rig->launch(Lane::first, 100 * us); }).run_until_gated();
    record_around_work(100 * us);
    REQUIRE_NOT_READY(gpt_wait(stop, 2 * ms));
  }
  REQUIRE_OK(gpt_wait(stop, 30 * seconds));
}

CONFORMANCE_CASE("a backend that never submits work refuses a bench, and says what to use") {
  NEEDS(features.asynchronous && !can(GPT_CAN_SUBMIT));
  gpt_bench bench{};
  REQUIRE_ERROR(gpt_bench_create(timer, nullptr, &bench), GPT_ERROR_UNSUPPORTED, "regions");
  CHECK(bench.id == 0);
}
