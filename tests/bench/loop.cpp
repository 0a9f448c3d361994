// The C loop on the scripted device, where every time is exact.
#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <cfenv>
#include <cmath>

#include "tests/bench/scripted_bench.hpp"

using namespace test;
using scripted::Call;

TEST_CASE_METHOD(ScriptedBench, "a bench gives the exact time, its samples and its throughput") {
  Bench bench(timer, steady_options(10));
  const gpt_bench_result result = bench.add("copy", takes(2 * seconds), 6e9, 8e9).run();
  CHECK(result.ns == 2 * seconds);
  CHECK(std::vector(result.samples_ns, result.samples_ns + result.sample_count) ==
        std::vector<double>(10, 2 * seconds));
  CHECK(result.bytes_per_second == 3e9);
  CHECK(result.flops_per_second == 4e9);
  CHECK(flags_of(result).empty());
  CHECK(result.name == std::string("copy"));
  CHECK(result.device == std::string("scripted device"));
}

TEST_CASE_METHOD(ScriptedBench, "every sample but the first call is gated, and flushed if cold") {
  gpt_bench_options options = steady_options(5);
  options.cache = GPT_CACHE_DEFAULT;
  std::vector<bool> gated;
  Bench bench(timer, options);
  CHECK(bench.add("work", [&] { gated.push_back(held()); }).run().cache == GPT_CACHE_COLD);
  REQUIRE(gated.size() > 6);
  CHECK_FALSE(gated[0]);
  CHECK(std::ranges::count(gated, false) == 1);
  CHECK(context.calls(Call::flush_cache) == std::ssize(gated) - 1);

  CHECK(Bench(timer, steady_options(5)).add("work", takes(1 * ms)).run().cache == GPT_CACHE_WARM);
  CHECK(context.calls(Call::flush_cache) == std::ssize(gated) - 1);
}

TEST_CASE("both marks are behind the gate, so no time of the host's is between them") {
  ScriptedBench paced([](scripted::Context& context) { context.follows_host = true; });
  gpt_bench_options options = steady_options(9);
  options.batch = 1;
  CHECK(Bench(paced.timer, options).add("work", paced.takes(1)).run().ns == 1);
}

TEST_CASE_METHOD(ScriptedBench, "a driver that refuses a gate gives a time that says so") {
  context.fail(GENERATE(Call::create_gate, Call::close_gate), GPT_ERROR_UNSUPPORTED);
  const gpt_bench_result result = Bench(timer, steady_options(6)).add("a", takes(1 * ms)).run();
  CHECK(result.ns == 1 * ms);
  CHECK(flags_of(result) == "ungated");
}

TEST_CASE("a device with no gate and no flush says so in the result, and refuses a cold cache") {
  ScriptedBench plain([](scripted::Context& context) {
    context.traits.can_gate = context.traits.can_flush_cache = false;
  });
  gpt_bench_options options = steady_options(6);
  options.cache = GPT_CACHE_DEFAULT;
  const gpt_bench_result result = Bench(plain.timer, options).add("a", plain.takes(1 * ms)).run();
  CHECK(flags_of(result) == "ungated");
  CHECK(result.cache == GPT_CACHE_WARM);

  options.cache = GPT_CACHE_COLD;
  gpt_bench bench{};
  REQUIRE_ERROR(gpt_bench_create(plain.timer, &options, &bench), GPT_ERROR_UNSUPPORTED, "warm");
}

TEST_CASE_METHOD(ScriptedBench,
                 "-1.78 ms and no error: reversed samples are left out and counted") {
  Bench bench(timer, steady_options(20));
  int calls = 0;
  bench.add("work", [&] { stream.advance(++calls == 10 ? -1780 * us : 1 * seconds); });
  const gpt_bench_result result = bench.run();
  CHECK(result.invalid_samples == 1);
  CHECK(result.sample_count >= 19);
  CHECK(result.low_ns > 999 * ms);
  CHECK(flags_of(result) == "bad_timestamps");
}

TEST_CASE_METHOD(ScriptedBench,
                 "a candidate can fail at any point of its step, and the rest go on") {
  for (const int calls_before_failing : {0, 1, 2}) {
    Bench bench(timer, steady_options(8));
    bench.add("a", takes(1 * seconds)).add("broken", takes(1)).add("c", takes(2 * seconds));
    int steps = 0;
    for (gpt_bench_step step = bench.next(); step.action == GPT_BENCH_RUN; step = bench.next()) {
      if (step.candidate != 1 || ++steps < 3) {
        bench.take_sample(step);
        continue;
      }
      if (calls_before_failing > 0) REQUIRE_OK(gpt_bench_start(bench));
      if (calls_before_failing > 1) REQUIRE_OK(gpt_bench_stop(bench));
      REQUIRE_OK(gpt_bench_fail(bench, "out of registers"));
      CHECK_FALSE(held());
    }
    CHECK(steps == 3);
    CHECK(bench.result(1).verdict == GPT_VERDICT_FAILED);
    CHECK(bench.result(1).error == std::string("out of registers"));
    CHECK(bench.result(2).verdict == GPT_VERDICT_SLOWER);
    CHECK(bench.result(2).ratio == 2);
  }
}

TEST_CASE_METHOD(ScriptedBench,
                 "a failed driver call frees the stream, and the sample is retaken") {
  gpt_bench_options options = steady_options(6);
  options.cache = GPT_CACHE_COLD;
  Bench bench(timer, options);
  bench.add("work", takes(1 * ms)).run_until_gated();
  context.fail(Call::place, GPT_ERROR_RUNTIME);
  REQUIRE_ERROR(gpt_bench_stop(bench), GPT_ERROR_RUNTIME, "script");
  CHECK_FALSE(held());
  for (const Call call : {Call::flush_cache, Call::create_gate, Call::close_gate, Call::place}) {
    context.fail(call, GPT_ERROR_RUNTIME);
    REQUIRE_ERROR(gpt_bench_start(bench), GPT_ERROR_RUNTIME, "script");
    CHECK_FALSE(held());
  }
  gpt_bench_step again{};
  again.calls = 1;
  bench.take_sample(again);
  CHECK(bench.run().ns == 1 * ms);
}

TEST_CASE("ranks make the same calls and agree, whatever their own devices and timings") {
  ScriptedBench fine;
  ScriptedBench coarse([](scripted::Context& context) {
    context.traits.resolution_ns = 1000;
    context.traits.can_gate = false;
  });
  gpt_bench_options options = steady_options(0);
  options.collective = 1;
  Bench first(fine.timer, options);
  Bench second(coarse.timer, options);
  first.add("a", fine.takes(30 * us)).add("b", fine.takes(10 * us));
  second.add("a", coarse.takes(5 * us)).add("b", coarse.takes(60 * us));

  for (;;) {
    const gpt_bench_step ours = first.next();
    const gpt_bench_step theirs = second.next();
    if (ours.action != theirs.action || ours.candidate != theirs.candidate ||
        ours.calls != theirs.calls || ours.value_count != theirs.value_count) {
      FAIL("the ranks got different steps");
    }
    if (ours.action == GPT_BENCH_DONE) break;
    for (uint32_t index = 0; index < ours.value_count; ++index) {
      ours.values[index] = theirs.values[index] =
          std::max(ours.values[index], theirs.values[index]);
    }
    if (ours.action != GPT_BENCH_RUN) continue;
    first.take_sample(ours);
    second.take_sample(theirs);
  }
  CHECK(first.result(1).ratio == 2);
  CHECK(second.result(1).ratio == 2);
}

TEST_CASE_METHOD(ScriptedBench, "bad options and candidates are refused before anything runs") {
  using Options = gpt_bench_options;
  const auto create_with = [&](auto Options::*field, auto value) {
    Options options = steady_options(0);
    options.batch = 2;
    options.*field = value;
    gpt_bench bench{};
    return gpt_bench_create(timer, &options, &bench);
  };
  constexpr gpt_status invalid = GPT_ERROR_INVALID_ARGUMENT;
  REQUIRE_ERROR(create_with(&Options::cache, 7), invalid, "`cache` is 7");
  REQUIRE_ERROR(create_with(&Options::cache, GPT_CACHE_COLD), invalid, "first call of a batch");
  REQUIRE_ERROR(create_with(&Options::samples, 2'000'000), GPT_ERROR_LIMIT, "at most");
  REQUIRE_ERROR(create_with(&Options::precision, NAN), invalid, "`precision`");
  REQUIRE_ERROR(create_with(&Options::tolerance, 5), invalid, "0.02 for 2%");
  REQUIRE_ERROR(create_with(&Options::warmup_ns, -1), invalid, "`warmup_ns`");
  REQUIRE_ERROR(create_with(&Options::time_limit_ns, -1), invalid, "`time_limit_ns`");
  REQUIRE_ERROR(create_with(&Options::give_up_ns, -1), invalid, "`give_up_ns`");
  REQUIRE_ERROR(create_with(&Options::give_up_ratio, 0.5), invalid, "above 1");
  REQUIRE_ERROR(create_with(&Options::gate_timeout_ns, -1), invalid, "`gate_timeout_ns`");
  REQUIRE_ERROR(create_with(&Options::size, 0), invalid, "sizeof");

  Bench bench(timer, steady_options(6));
  gpt_bench_step step{};
  step.size = sizeof step;
  REQUIRE_ERROR(gpt_bench_next(bench, &step), invalid, "no candidates");
  REQUIRE_ERROR(gpt_bench_add(bench, nullptr, 0, 0), invalid, "`name`");
  REQUIRE_ERROR(gpt_bench_add(bench, "a", -1, 0), invalid, "`bytes`");
  REQUIRE_ERROR(gpt_bench_add(bench, "a", 0, INFINITY), invalid, "`flops`");
  bench.add("a", takes(1 * ms));
  REQUIRE_ERROR(gpt_bench_add(bench, "a", 0, 0), invalid, "two candidates");
  CHECK(context.calls(Call::place) == 0);
  CHECK(bench.run().ns == 1 * ms);
}

TEST_CASE_METHOD(ScriptedBench, "calls out of order say what comes next, and lose nothing") {
  constexpr gpt_status misordered = GPT_ERROR_INVALID_STATE;
  Bench bench(timer, steady_options(6));
  bench.add("a", takes(1 * ms));
  gpt_bench_result result{};
  result.size = sizeof result;
  REQUIRE_ERROR(gpt_bench_start(bench), misordered, "call gpt_bench_next");
  REQUIRE_ERROR(gpt_bench_fail(bench, ""), misordered, "call gpt_bench_next");

  gpt_bench_step step = bench.next();
  step.size = sizeof step;
  REQUIRE_ERROR(gpt_bench_add(bench, "b", 0, 0), misordered, "gpt_bench_add is out of order");
  REQUIRE_ERROR(gpt_bench_stop(bench), misordered, "call gpt_bench_start");
  REQUIRE_ERROR(gpt_bench_next(bench, &step), misordered, "call gpt_bench_start");
  REQUIRE_ERROR(gpt_bench_get_result(bench, 0, &result), misordered, "call gpt_bench_start");
  bench.take_sample(step);

  CHECK(bench.run().ns == 1 * ms);
  CHECK(bench.next().action == GPT_BENCH_DONE);
  REQUIRE_ERROR(gpt_bench_get_result(bench, 1, &result), GPT_ERROR_INVALID_ARGUMENT, "below 1");
  REQUIRE_OK(gpt_bench_destroy(bench));
  REQUIRE_ERROR(gpt_bench_start(bench), GPT_ERROR_STALE_HANDLE, "bench");
  REQUIRE_OK(gpt_bench_destroy({}));
}

TEST_CASE("options are set by name, with zero as a value, and a refused one changes nothing") {
  constexpr gpt_status invalid = GPT_ERROR_INVALID_ARGUMENT;
  gpt_bench_options options = steady_options(8);
  REQUIRE_OK(gpt_bench_set_number(&options, "seed", 7));
  REQUIRE_OK(gpt_bench_set_number(&options, "tolerance", 0));
  REQUIRE_OK(gpt_bench_set_number(&options, "time_limit", 90.5));
  REQUIRE_OK(gpt_bench_set_word(&options, "cache", "cold"));
  REQUIRE_ERROR(gpt_bench_set_number(&options, "samples", 0), invalid, "above 0");
  REQUIRE_ERROR(gpt_bench_set_number(&options, "time_limit", NAN), invalid, "`time_limit`");
  REQUIRE_ERROR(gpt_bench_set_number(&options, "speed", 1), invalid, "`speed`");
  REQUIRE_ERROR(gpt_bench_set_word(&options, "cache", "hot"), invalid, "warm");
  CHECK(options.seed == 7);
  CHECK(options.samples == 8);
  CHECK(options.time_limit_ns == 90'500 * ms);

  ScriptedBench script;
  const gpt_bench_result result = Bench(script.timer, options).add("a", script.takes(1 * ms)).run();
  CHECK(result.tolerance == 0);
  CHECK(result.cache == GPT_CACHE_COLD);
}

TEST_CASE_METHOD(ScriptedBench, "a bench raises no floating-point exception") {
  std::feclearexcept(FE_ALL_EXCEPT);
  Bench bench(timer, steady_options(0));
  bench.add("idle", takes(0)).add("a", takes(1 * ms)).add("b", takes(2 * ms), 1e308).run();
  const gpt_bench_result results[] = {bench.result(0), bench.result(1), bench.result(2)};
  size_t length = 0;
  for (gpt_bench_layout layout = 0; layout <= GPT_BENCH_AS_JSON; ++layout) {
    REQUIRE_OK(gpt_bench_format(results, 3, layout, nullptr, 0, &length));
  }
  REQUIRE_OK(gpt_bench_best(results, 3, &length));
  CHECK(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0);
}
