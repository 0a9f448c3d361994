// The sampling policy on seeded synthetic samples. No result here depends on the machine.
#include <algorithm>
#include <cmath>
#include <set>

#include "core/backends/support.hpp"
#include "core/bench/options.hpp"
#include "tests/bench/synthetic.hpp"
#include "tests/support/bench_loop.hpp"

using namespace gpt::bench;
using namespace synthetic;
using test::flags_of;

namespace {

bool claims_a_difference(const gpt_bench_result& result) {
  return result.verdict == GPT_VERDICT_FASTER || result.verdict == GPT_VERDICT_SLOWER;
}

}  // namespace

TEST_CASE("the interval at which sampling stops is tight, and covers the true median") {
  for (const double deviation : {0.005, 0.03}) {
    CAPTURE(deviation);
    CHECK(percent_of_trials([&](World& world) {
            world.works = {steady(1 * ms, deviation)};
            const gpt_bench_result& result = world.run();
            return result.low_ns <= 1 * ms && 1 * ms <= result.high_ns &&
                   result.high_ns - result.low_ns <= 0.02 * result.ns;
          }) >= 92);
  }
}

TEST_CASE("steady work is finished quickly, and is rarely flagged") {
  CHECK(percent_of_trials([](World& world) {
          world.works = {steady(1 * ms, 0.01)};
          return world.run().flags == 0 && world.now_ns < 80 * ms;
        }) >= 97);
}

TEST_CASE("outliers stay among the samples, and do not move the time") {
  World world;
  world.works = {preempted(100 * us, 0.005)};
  world.options.samples = 200;
  const gpt_bench_result& result = world.run();
  CHECK(std::abs(result.ns - 100 * us) < 0.3 * us);
  REQUIRE(result.sample_count == 200);
  CHECK(*std::max_element(result.samples_ns, result.samples_ns + 200) > 4 * ms);
}

TEST_CASE("a difference of 3% gets the right verdict, also on a busy machine") {
  for (const auto make : {steady, preempted}) {
    CHECK(percent_of_trials([&](World& world) {
            world.works = {make(1 * ms, 0.02), make(1.03 * ms, 0.02), make(0.97 * ms, 0.02)};
            world.run();
            return world.result(1).verdict == GPT_VERDICT_SLOWER &&
                   world.result(2).verdict == GPT_VERDICT_FASTER && world.result(2).rank == 0;
          }) >= 97);
  }
}

TEST_CASE("work is rarely found to differ from itself, however noisy it is") {
  for (const double deviation : {0.01, 0.05, 0.5}) {
    CAPTURE(deviation);
    CHECK(percent_of_trials([&](World& world) {
            world.works = {steady(1 * ms, deviation), steady(1 * ms, deviation)};
            return claims_a_difference(world.run());
          }) <= 3);
  }
}

TEST_CASE("the tolerance decides what is the same, and its very edge ends undecided") {
  const auto run = [](double ratio, double tolerance) {
    World world;
    world.works = {steady(1 * ms, 0.001), steady(ratio * ms, 0.001)};
    world.options.tolerance = tolerance;
    const gpt_verdict verdict = world.run().verdict;
    CHECK(world.now_ns < 1000 * ms);
    return verdict;
  };
  CHECK(run(1.005, 0) == GPT_VERDICT_SAME);
  CHECK(run(1.01, 0) == GPT_VERDICT_UNDECIDED);
  CHECK(run(1.03, 0) == GPT_VERDICT_SLOWER);
  CHECK(run(1.03, 0.05) == GPT_VERDICT_SAME);
}

TEST_CASE("the best of several is found even when all are far ahead of the baseline") {
  CHECK(percent_of_trials([](World& world) {
          world.works = {steady(2 * ms, 0.05), steady(1.03 * ms, 0.05), steady(1 * ms, 0.05)};
          return world.run().rank == 0;
        }) >= 99);
}

TEST_CASE("each round has every candidate once, in an order that the seed decides") {
  const auto order_for = [](uint32_t seed) {
    World world;
    world.works.assign(3, steady(1 * ms));
    world.options.seed = seed;
    world.options.samples = 60;
    world.instrument.cold = 1;
    world.run();
    std::string order;
    for (const Order& each : world.orders) order += static_cast<char>('a' + each.candidate);
    return order.substr(order.size() - 180);
  };
  const std::string order = order_for(7);
  std::set<std::string> rounds;
  for (size_t at = 0; at < order.size(); at += 3) rounds.insert(order.substr(at, 3));
  CHECK(rounds == std::set<std::string>{"abc", "acb", "bac", "bca", "cab", "cba"});
  CHECK(order == order_for(7));
  CHECK(order != order_for(8));
}

TEST_CASE("11.2 ms by default and 8.8 ms after a longer warm-up: warm-up lasts until it is flat") {
  for (const double final_ns : {8.8 * ms, 1 * ms, 20 * us}) {
    CAPTURE(final_ns);
    CHECK(percent_of_trials([&](World& world) {
            world.works = {[&](World& at) {
              const double still_to_gain = std::max(0.0, 1 - at.now_ns / (200 * ms));
              return at.noisy(final_ns * (1 + 0.27 * still_to_gain), 0.002);
            }};
            return std::abs(world.run().ns / final_ns - 1) < 0.01;
          }) >= 97);
  }
}

TEST_CASE("throughput sinks 15% during a run: drift is flagged, and ratios hold") {
  const auto throttled = [](double ns) {
    return [ns](World& at) { return at.noisy(ns * (1 + 0.15 * at.now_ns / (400 * ms)), 0.005); };
  };
  World world;
  world.works = {throttled(1 * ms), throttled(1.03 * ms)};
  world.options.samples = 200;
  const gpt_bench_result& result = world.run();
  CHECK(flags_of(result) == "drift");
  CHECK(result.verdict == GPT_VERDICT_SLOWER);
  CHECK(std::abs(result.ratio - 1.03) < 0.003);
}

TEST_CASE("no samples and NaN results: a throttled run keeps every sample, and is flagged") {
  World world;
  world.works = {[](World& at) { return at.noisy(at.chance(0.5) ? 1 * ms : 2 * ms, 0.005); }};
  world.options.samples = 100;
  const gpt_bench_result& result = world.run();
  CHECK(result.sample_count == 100);
  CHECK((result.flags & GPT_BENCH_TWO_MODES) != 0);
}

TEST_CASE("noise runs into the time limit, and is flagged") {
  World world;
  world.works = {steady(1 * ms, 0.5)};
  world.options.time_limit_ns = 100'000'000;
  CHECK(flags_of(world.run()) == "not_converged");
  CHECK(world.now_ns > 100 * ms);
  CHECK(world.now_ns < 120 * ms);
}

TEST_CASE("slow work gets an interval by default, and is called twice under a short limit") {
  World patient;
  patient.works = {steady(500 * ms)};
  CHECK(flags_of(patient.run()).empty());

  World hurried;
  hurried.works = patient.works;
  hurried.options.time_limit_ns = 100'000'000;
  CHECK(flags_of(hurried.run()) == "not_converged");
  CHECK(hurried.result(0).ns == 500 * ms);
  CHECK(hurried.orders.size() == 2);
}

TEST_CASE("work below the resolution is batched, and close rivals get the same batch") {
  World world;
  world.instrument.resolution_ns = 1000;
  world.empty_ns = 2000;
  world.works = {steady(300), steady(49 * us), steady(51 * us), steady(1 * ms)};
  world.run();
  CHECK(world.result(0).batch == 256);
  CHECK(std::abs(world.result(0).ns - 300) < 3);
  CHECK(flags_of(world.result(0)).empty());
  CHECK(world.result(1).batch > 1);
  CHECK(world.result(2).batch == world.result(1).batch);
  CHECK(world.result(3).batch == 1);
}

TEST_CASE("readings that all fall on one step of a coarse clock are not taken as exact") {
  World world;
  world.instrument.resolution_ns = 1000;
  world.instrument.cold = 1;
  world.works = {steady(3100), steady(3400)};
  const gpt_bench_result& result = world.run();
  CHECK(result.batch == 1);
  CHECK(result.low_ns == 2500);
  CHECK(result.high_ns == 3500);
  CHECK(result.verdict == GPT_VERDICT_UNDECIDED);
  CHECK(flags_of(result) == "below_resolution");
}

TEST_CASE("the empty pair is taken off, and never makes a time negative") {
  World world;
  world.empty_ns = 2000;
  world.works = {steady(-500), steady(10 * us)};
  CHECK(world.run().ns == 10 * us);
  CHECK(world.result(1).overhead_ns == 2000);
  CHECK(world.result(0).ns == 0);
  CHECK(world.result(0).low_ns == 0);
}

TEST_CASE("a candidate that shows no work gets no verdict, and cannot win") {
  World world;
  world.works = {steady(1 * ms), steady(0)};
  const gpt_bench_result& result = world.run();
  CHECK(flags_of(result) == "no_work");
  CHECK(result.verdict == GPT_VERDICT_UNDECIDED);
  CHECK(result.rank == 1);
  CHECK(result.batch == 1);
}

TEST_CASE("marks that show a microsecond with nothing between them are not taken for work") {
  for (const double lopsided_ns : {600, 1200, 3000}) {
    CAPTURE(lopsided_ns);
    World world;
    world.works = {steady(0), steady(1 * us)};
    world.tamper = [&](const Order&, Reading& reading) { reading.ns += lopsided_ns; };
    CHECK(flags_of(world.run()).empty());
    CHECK(flags_of(world.result(0)) == "no_work");
  }
}

TEST_CASE("where batches are not allowed, a microsecond is flagged as too short") {
  World world;
  world.options.batch = 1;
  world.works = {steady(1 * us)};
  CHECK(flags_of(world.run()) == "below_resolution");
}

TEST_CASE("stalls within the empty pair do not make short work look like none") {
  CHECK(percent_of_trials([](World& world) {
          world.works = {steady(1 * us)};
          world.tamper = [&](const Order&, Reading& reading) {
            if (world.chance(0.03)) reading.empty_ns += 4 * ms;
          };
          return (world.run().flags & GPT_BENCH_NO_WORK) == 0;
        }) >= 99);
}

TEST_CASE("slow candidates are given up early, but never the baseline") {
  World world;
  world.works = {steady(5 * ms), steady(1 * ms), steady(1.5 * ms), steady(50 * ms)};
  world.options.give_up_ratio = 2;
  const gpt_bench_result& slowest = world.run();
  CHECK(flags_of(slowest) == "gave_up");
  CHECK(slowest.verdict == GPT_VERDICT_SLOWER);
  CHECK(slowest.ratio == 10);
  CHECK(world.readings_of(3) <= 5);
  CHECK(flags_of(world.result(0)).empty());
  CHECK(flags_of(world.result(2)).empty());

  World alone;
  alone.works = {steady(2 * ms)};
  alone.options.give_up_ns = 1'000'000;
  CHECK(flags_of(alone.run()) == "gave_up");
  CHECK(alone.orders.size() == 3);
}

TEST_CASE("the gate's timeout allows for a slow host, and is never over half a second") {
  const auto timeout_ns_for = [](double host_ns) {
    World world;
    world.host_ns = host_ns;
    world.works = {steady(1 * ms)};
    world.run();
    return static_cast<double>(world.orders.back().gate_timeout_ns);
  };
  CHECK(timeout_ns_for(0) == 200 * ms);
  CHECK(timeout_ns_for(100 * ms) == 400 * ms);
  CHECK(timeout_ns_for(5000 * ms) == 500 * ms);
}

TEST_CASE("a driver that never gives a usable stamp ends in a failure, not in a number") {
  World world;
  world.works = {steady(1 * ms)};
  world.tamper = [](const Order&, Reading& reading) { reading.outcome = outcome::bad_timestamp; };
  const gpt_bench_result& result = world.run();
  CHECK(result.verdict == GPT_VERDICT_FAILED);
  CHECK(flags_of(result) == "bad_timestamps");
}

TEST_CASE("equals that are given up on after a sample or two are not found to differ") {
  CHECK(percent_of_trials([](World& world) {
          world.works = {steady(5 * ms, 0.03), steady(5 * ms, 0.03)};
          world.options.give_up_ns = 1'000'000;
          return claims_a_difference(world.run());
        }) <= 3);
  CHECK(percent_of_trials([](World& world) {
          world.works = {steady(5 * ms, 0.03), steady(1 * ms, 0.03), steady(5 * ms, 0.03)};
          world.options.give_up_ratio = 2;
          return claims_a_difference(world.run());
        }) <= 3);
}

TEST_CASE("a first-level cache that OpenCL reports as the cache does not size the flush") {
  const auto flush_for = [](uint64_t cache_bytes) {
    gpt_timer_info info{};
    info.cache_bytes = cache_bytes;
    return flush_bytes(info);
  };
  using gpt::backend::believable_cache_bytes;
  CHECK(flush_for(believable_cache_bytes(16 << 10, true)) == 256 << 20);
  CHECK(flush_for(believable_cache_bytes(32 << 20, true)) == 256 << 20);
  CHECK(flush_for(believable_cache_bytes(3 << 20, false)) == 256 << 20);
  CHECK(flush_for(believable_cache_bytes(32 << 20, false)) == 64 << 20);
  CHECK(flush_for(3 << 20) == 6 << 20);
}

TEST_CASE("a device that wakes slowly does not turn a slow launch into a slow kernel") {
  World world;
  world.works = {steady(10 * us, 0.005), steady(10.3 * us, 0.005)};
  world.tamper = [](const Order& order, Reading& reading) {
    reading.host_ns = order.candidate == 0 ? 100 * us : 5 * us;
    const double idle_ns = std::max(reading.host_ns, static_cast<double>(order.hold_ns));
    if (idle_ns > 50 * us) reading.ns += 2 * us;
  };
  CHECK(world.run().verdict == GPT_VERDICT_SLOWER);
}
